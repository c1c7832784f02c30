// Built as a file of its own, and loaded only for a skill that needs it: a bundle's size is paid for at every start.
import { parseDocument } from "yaml";

export function parseYaml(text: string): { value?: unknown; problem?: string } {
  const document = parseDocument(text, { prettyErrors: false });
  return document.errors[0] ? { problem: document.errors[0].message } : { value: document.toJS() };
}

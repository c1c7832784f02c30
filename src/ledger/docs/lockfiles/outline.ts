import { parseAllDocuments } from "yaml";

/** The last document of a YAML text, with every value as text, and without the lines that nobody here reads. */
export function parseOutline(text: string, unread: RegExp): unknown {
  // Those lines are most of a lockfile, and the parser takes about a second for each megabyte.
  const outline = text.replace(unread, "");
  const document = parseAllDocuments(outline, { schema: "failsafe", uniqueKeys: false, logLevel: "silent" }).at(-1);
  if (document?.errors[0]) throw document.errors[0];
  return document?.toJS() ?? {};
}

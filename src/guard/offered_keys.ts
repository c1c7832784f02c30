// Anyone in a desktop's room can type, and everyone reads it, so no key is taken from there.
import shapes from "../../policy/secrets.json" with { type: "json" };
import { Mask } from "./mask.ts";

/** A panel sends a command that it was not offered as a message. These are the ones that take a key or a code. */
const WITHHELD = /^\/(connect|key|api-?key|login|code)(?![\w/-])/i;
const COMMAND_OR_ONE_WORD = /^(\/[\w.-]+\s|\S+$)/;
const MODEL_KEY = /\bsk-[\w-]+/g;

let mask: Mask | undefined;

export function withoutKeys(text: string): string {
  return (mask ??= new Mask(shapes)).text(text);
}

export function holdsKey(text: string): boolean {
  return withoutKeys(text) !== text;
}

/** Whether a message is a try at handing over a key, and not a goal, which may well need a password. */
export function offersKey(text: string): boolean {
  return WITHHELD.test(text) ||
    holdsKey(COMMAND_OR_ONE_WORD.test(text) ? text : text.match(MODEL_KEY)?.join(" ") ?? "");
}

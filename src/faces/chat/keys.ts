// Anyone in the room can type, and everyone reads it, so no key is taken from there.
import shapes from "../../../policy/secrets.json" with { type: "json" };
import { Mask } from "../../guard/mask.ts";

/** A panel sends a command that it was not offered as a message. These are the ones that take a key or a code. */
const WITHHELD = /^\/(connect|key|api-?key|login|code)(?![\w/-])/i;
const COMMAND_OR_ONE_WORD = /^(\/[\w.-]+\s|\S+$)/;

let mask: Mask | undefined;

export function holdsKey(text: string): boolean {
  return (mask ??= new Mask(shapes)).text(text) !== text;
}

/** Whether a message is a try at handing over a key, and not a goal. */
export function offersKey(text: string): boolean {
  return WITHHELD.test(text) || (COMMAND_OR_ONE_WORD.test(text) && holdsKey(text));
}

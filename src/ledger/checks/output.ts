// Keeps the start and the end of a check's output, however long it is.
import policy from "../../../policy/checks.json" with { type: "json" };
import { t } from "../../base/language.ts";

const { outputStart, outputEnd } = policy.limits;
const COLOUR = new RegExp(String.raw`\x1b\[[\d;]*m`, "g");

export class KeptOutput {
  #start = "";
  #end = "";
  #length = 0;

  add(text: string): void {
    const room = outputStart - this.#start.length;
    this.#length += text.length;
    this.#start += text.slice(0, room);
    this.#end += text.slice(room);
    if (this.#end.length > 2 * outputEnd) this.#end = this.#end.slice(-outputEnd);
  }

  text(): string {
    const count = this.#length - outputStart - outputEnd;
    const gap = count > 0 ? `\n${t("check.omitted", { count })}\n` : "";
    return (this.#start + gap + this.#end.slice(-outputEnd)).replace(COLOUR, "").toWellFormed();
  }
}

// A delegation's two accounts: a stream of prose and one-line records, and a plain text for its exit.
import { clipMiddle, oneLine } from "../../base/text.ts";
import type { Session, ToolCall, Update } from "./messages.ts";
import type { Redaction } from "./redaction.ts";
import { commandOf, pathsOf } from "./tool_input.ts";

const MAX_LENGTH = 131_072;
const MAX_DETAIL = 1_400;
const MAX_TITLE = 300;
const GAP = "\n[…]\n";
const PHASES = { started: "0", completed: "1", failed: "2" };
const RECORD = "\x1e";
const FIELD = "\x1f";

export class Transcript {
  #plain = "";
  #streamed = 0;
  #isStreamFull = false;
  #isClipped = false;

  constructor(private readonly redaction: Redaction, private readonly send: (text: string) => void) {}

  hear(update: Update): void {
    if (update.type === "text") {
      // Prose must not pass for a record.
      return this.#prose(this.redaction.push(update.text.replaceAll(RECORD, "").replaceAll(FIELD, "")));
    }
    if (update.type === "plan") {
      const plan = this.#cut(update.steps.join("\n"), MAX_DETAIL);
      return this.#record(["N", base64(plan), "info"], `[plan]\n${plan}`);
    }
    const { call, phase, output } = update;
    const command = call.kind === "execute" ? commandOf(call) : "";
    const detail = this.#cut(phase === "started" ? command : output, MAX_DETAIL);
    const title = this.#cut(call.title, MAX_TITLE);
    const line = { started: this.#summary(call), completed: "", failed: detail.split("\n")[0]! }[phase];
    this.#record(
      ["T", this.#label(call.id), PHASES[phase], this.#label(call.kind), base64(title), base64(detail)],
      line,
    );
  }

  session({ model, effort, mode }: Session): void {
    const known = Object.entries({ model, effort, mode }).filter(([, value]) => value).map((pair) => pair.join(": "));
    if (known.length > 0) this.#record(["N", base64(this.redaction.text(known.join(", "))), "info"], "");
  }

  /** Gives the line that tells of it. */
  permission(call: ToolCall, refusedBecause?: string): string {
    // A title is only the agent's own words, so the paths that were judged are told too.
    const paths = pathsOf(call).filter((path) => !call.title.includes(path));
    const asked = this.#label([this.#summary(call), ...paths].join(" "), MAX_DETAIL);
    const line = refusedBecause === undefined
      ? `[permission granted] ${asked}`
      : `[permission denied] ${asked} (${this.#label(refusedBecause, MAX_DETAIL)})`;
    this.#record(["N", base64(line), refusedBecause === undefined ? "info" : "warn"], line);
    return line;
  }

  #summary(call: ToolCall): string {
    return this.#label(call.kind === "execute" ? `$ ${commandOf(call)}` : `[${call.kind}] ${call.title}`, MAX_DETAIL);
  }

  end(): { output: string; truncated: boolean } {
    this.#prose(this.redaction.end());
    this.#clip(MAX_LENGTH);
    return { output: this.#plain, truncated: this.#isClipped || this.#isStreamFull };
  }

  #prose(text: string): void {
    this.#keep(text);
    this.#stream(text, start(text, MAX_LENGTH - this.#streamed));
  }

  #record(fields: string[], line: string): void {
    this.#prose(this.redaction.pause());
    if (line) this.#keep(`${this.#plain === "" || this.#plain.endsWith("\n") ? "" : "\n"}${line}\n`);
    this.#stream(`${RECORD}${fields.join(FIELD)}\n`, "");
  }

  /** `last` is sent instead, and then nothing more, when `text` does not fit. */
  #stream(text: string, last: string): void {
    if (this.#isStreamFull) return;
    this.#streamed += text.length;
    this.#isStreamFull = this.#streamed > MAX_LENGTH;
    const sent = this.#isStreamFull ? last : text;
    if (sent) this.send(sent);
  }

  #keep(text: string): void {
    this.#plain += text;
    this.#clip(2 * MAX_LENGTH);
  }

  /** The middle goes, because an agent's answer comes last. */
  #clip(above: number): void {
    if (this.#plain.length <= above) return;
    this.#isClipped = true;
    this.#plain = clipMiddle(this.#plain, MAX_LENGTH - GAP.length, () => GAP);
  }

  /** Masked first, since half a secret is no longer known for one. */
  #cut(text: string, limit: number): string {
    return start(this.redaction.text(text), limit);
  }

  #label(text: string, limit = MAX_TITLE): string {
    return oneLine(this.redaction.text(text).replace(/\p{Cc}/gu, " "), limit);
  }
}

function start(text: string, limit: number): string {
  return text.slice(0, Math.max(0, limit)).replace(/[\ud800-\udbff]$/, "");
}

function base64(text: string): string {
  return new TextEncoder().encode(text).toBase64();
}

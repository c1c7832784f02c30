// Follows the raw output of the terminal's shell, to learn when a command starts and how it ends.
import { stripVTControlCharacters } from "node:util";
import { Bell } from "../base/waiting.ts";
import { KeptText } from "./kept_text.ts";

const ESCAPE = "\x1b";
/** The line editor turns bracketed paste on when it waits for a line, and off when it has one. */
const EDITING = `${ESCAPE}[?2004h`;
const ACCEPTED = `${ESCAPE}[?2004l`;
const LONGEST_MARK = 64;
const KEPT_OUTPUT = 4 << 20;

export class ShellWatch {
  readonly changed = new Bell();
  /** `more`: the shell wants the rest of an unfinished command. */
  state: "running" | "prompting" | "ready" | "more" | "closed" = "running";
  exitCode?: number;
  /** Counts prompts, so that a waiter can tell the next one from the last. */
  prompts = 0;
  onOutput?: (text: string) => void;
  readonly #marks: RegExp;
  #output = new KeptText(KEPT_OUTPUT);
  #pending = "";
  #isEditing = false;

  /** `nonce` is in each of the shell's own marks, so a file that is printed cannot pass for a prompt. */
  constructor(nonce: string) {
    const paste = [EDITING, ACCEPTED].map((mark) => RegExp.escape(mark)).join("|");
    this.#marks = new RegExp(`${paste}|${ESCAPE}\\]777;${nonce};(\\d+|more)\x07`, "g");
  }

  /** What the last command printed, as the screen would show it. */
  get output(): string {
    return plainText(this.#output.toString()).trimEnd();
  }

  push(chunk: string): void {
    const text = this.#pending + chunk;
    let start = 0;
    for (const { 0: mark, 1: ending, index } of text.matchAll(this.#marks)) {
      this.#collect(text.slice(start, index));
      this.#advance(mark, ending);
      start = index + mark.length;
    }
    // A mark may be cut in two by the end of the chunk.
    const escape = text.lastIndexOf(ESCAPE);
    const end = escape >= Math.max(start, text.length - LONGEST_MARK) ? escape : text.length;
    this.#collect(text.slice(start, end));
    this.#pending = text.slice(end);
    this.changed.ring();
  }

  close(): void {
    this.#collect(this.#pending);
    this.state = "closed";
    this.changed.ring();
  }

  #advance(mark: string, ending: string | undefined): void {
    if (ending === "more") {
      this.state = "more";
    } else if (ending !== undefined && this.state !== "ready") {
      this.state = "prompting";
      this.exitCode = Number(ending);
    } else if (mark === ACCEPTED && this.state !== "running") {
      this.state = "running";
      this.#output = new KeptText(KEPT_OUTPUT);
    }
    if (mark === EDITING || mark === ACCEPTED) this.#isEditing = mark === EDITING;
    // The shell's mark comes before the line editor starts or after it, depending on which variable printed it.
    if (this.state === "prompting" && this.#isEditing) {
      this.state = "ready";
      this.prompts++;
    }
  }

  #collect(text: string): void {
    if (this.state !== "running") return;
    this.#output.add(text);
    this.onOutput?.(stripVTControlCharacters(text.slice(-400)));
  }
}

/** After a carriage return, a line is written over, as a progress bar does. */
function plainText(raw: string): string {
  return stripVTControlCharacters(raw).split("\n").map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

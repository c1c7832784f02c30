// The CLIPBOARD selection, as the ICCCM describes it: its owner hands the text over whenever a program asks.
import { Buffer } from "node:buffer";
import { Bell } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import { type Display, EVENT_MASK, type Property, type XEvent } from "./display.ts";

export const MAX_CLIPBOARD_BYTES = 1 << 20;
const ANSWER_MS = 5000;
/** Under the longest request that X takes. */
const CHUNK = 200_000;
/** Beyond this, a program that keeps asking is refused, and cannot fill our memory. */
const MAX_ANSWERING = 16;
const MODE = { replace: 0, append: 2 };
const NEW_VALUE = 0;
const UTF8_TARGETS = ["UTF8_STRING", "text/plain;charset=utf-8", "TEXT"];

export class Clipboard {
  #owner?: number;
  #text = "";
  #answering = 0;

  constructor(private readonly display: Display) {}

  async set(text: string): Promise<void> {
    const { display } = this;
    const selection = await display.atom("CLIPBOARD");
    if (!this.#owner) {
      this.#owner = display.createWindow(0);
      display.onEvent((event) => {
        if (event.name === "SelectionRequest" && event.owner === this.#owner) void this.#answer(event);
      });
    }
    this.#text = text;
    display.send("SetSelectionOwner", this.#owner, selection);
    if (await display.ask("GetSelectionOwner", selection) === this.#owner) return;
    throw new ToolError("Another program took the clipboard at once. See what it holds with get_clipboard.");
  }

  /** Empty when nothing was copied. */
  async get(signal: AbortSignal): Promise<string> {
    const owner = await this.display.ask("GetSelectionOwner", await this.display.atom("CLIPBOARD"));
    if (!owner) return "";
    if (owner === this.#owner) return this.#text;
    const bytes = await this.#fetch("UTF8_STRING", signal) ?? await this.#fetch("STRING", signal);
    if (!bytes) throw new ToolError("What the clipboard holds is not text.");
    const isCut = bytes.data.length > MAX_CLIPBOARD_BYTES;
    const text = bytes.type === await this.display.atom("STRING")
      ? bytes.data.toString("latin1", 0, MAX_CLIPBOARD_BYTES)
      : new TextDecoder("utf-8", { ignoreBOM: true })
        .decode(bytes.data.subarray(0, MAX_CLIPBOARD_BYTES), { stream: isCut });
    return isCut ? `${text}\n[Cut at ${MAX_CLIPBOARD_BYTES} bytes.]` : text;
  }

  async #answer(request: XEvent): Promise<void> {
    const { display } = this;
    if (this.#answering >= MAX_ANSWERING) return display.answerSelection(request, 0);
    this.#answering++;
    const [targets, atom, latin1, ...utf8] = await display.atoms(["TARGETS", "ATOM", "STRING", ...UTF8_TARGETS]);
    const { requestor, target } = request;
    const property = request.property || target!;
    const isLatin1 = !/[^\0-\xff]/.test(this.#text);
    const offered = [targets, ...utf8, ...isLatin1 ? [latin1] : []];
    if (target === targets) display.send("ChangeProperty", MODE.replace, requestor, property, atom, 32, offered);
    else if (offered.includes(target)) {
      const bytes = Buffer.from(this.#text, target === latin1 ? "latin1" : "utf8");
      const type = target === utf8.at(-1) ? utf8[0] : target;
      for (let at = 0; at === 0 || at < bytes.length; at += CHUNK) {
        const mode = at === 0 ? MODE.replace : MODE.append;
        display.send("ChangeProperty", mode, requestor, property, type, 8, bytes.subarray(at, at + CHUNK));
      }
    }
    display.answerSelection(request, offered.includes(target) ? property : 0);
    await display.sync();
    this.#answering--;
  }

  /** Undefined when the owner has nothing of that kind. Each fetch has its own window, so late answers go nowhere. */
  async #fetch(kind: string, signal: AbortSignal): Promise<Omit<Property, "format"> | undefined> {
    const { display } = this;
    const [selection, target, inParts] = await display.atoms(["CLIPBOARD", kind, "INCR"]);
    const window = display.createWindow(EVENT_MASK.PropertyChange!);
    using _window = { [Symbol.dispose]: () => display.destroyWindow(window) };
    const heard = new Bell();
    let answer: XEvent | undefined;
    let written = 0;
    using _listening = display.onEvent((event) => {
      if (event.name === "SelectionNotify" && event.requestor === window) answer = event;
      if (answer && event.name === "PropertyNotify" && event.wid === window && event.state === NEW_VALUE) written++;
      heard.ring();
    });
    const deadline = performance.now() + ANSWER_MS;
    async function take(isThere: () => unknown): Promise<Property> {
      if (performance.now() > deadline || !await heard.until(isThere, deadline - performance.now(), signal)) {
        throw new ToolError(`The program that holds the clipboard did not answer within ${ANSWER_MS / 1000} s.`);
      }
      return await display.ask("GetProperty", 1, window, selection, 0, 0, MAX_CLIPBOARD_BYTES / 4 + 1);
    }

    display.send("ConvertSelection", window, selection, target, selection);
    let { type, data } = await take(() => answer);
    if (!answer!.property) return undefined;
    if (type === inParts) {
      const parts: Buffer[] = [];
      for (let size = 0; size <= MAX_CLIPBOARD_BYTES && parts.at(-1)?.length !== 0; size += data.length) {
        ({ type, data } = await take(() => written > parts.length));
        parts.push(data);
      }
      data = Buffer.concat(parts);
    }
    return (await display.atoms(["STRING", ...UTF8_TARGETS])).includes(type) ? { type, data } : undefined;
  }
}

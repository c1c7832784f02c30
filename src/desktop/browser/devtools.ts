// The DevTools protocol on a pipe: JSON messages, each ended by a zero byte.
import * as z from "zod";
import { jsonOrUndefined } from "../../base/shape.ts";
import { oneLine } from "../../base/text.ts";
import { within } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";

const MAX_MESSAGE = 64 << 20;
export const PATIENCE_MS = 10_000;

const Message = z.object({
  id: z.number().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  sessionId: z.string().optional(),
});

/** The browser would not do it, most often because the page has moved on. */
export class Refused extends ToolError {}
export class Unanswered extends ToolError {}

export interface Asking {
  /** A tab or a frame. Without it, the browser itself. */
  session?: string;
  signal?: AbortSignal;
  ms?: number;
}

type Listener = (params: unknown, session: string) => void;

export class DevTools {
  readonly #pending = new Map<number, PromiseWithResolvers<unknown> & { session?: string }>();
  readonly #listeners = new Map<string, Listener>();
  #lastId = 0;
  #partial = "";
  #isSkipping = false;
  #ended?: Error;

  constructor(private readonly write: (text: string) => void) {}

  /** Sends a command whose answer does not matter. */
  tell(method: string, params: object = {}, sessionId?: string): number {
    // Chromium cannot parse half a surrogate pair, and so would not say which command it refuses.
    const wellFormed = (_: string, value: unknown): unknown => typeof value === "string" ? value.toWellFormed() : value;
    this.write(`${JSON.stringify({ id: ++this.#lastId, method, params, sessionId }, wellFormed)}\0`);
    return this.#lastId;
  }

  async ask(method: string, params: object = {}, { session, signal, ms = PATIENCE_MS }: Asking = {}): Promise<unknown> {
    signal?.throwIfAborted();
    if (this.#ended) throw this.#ended;
    const id = this.tell(method, params, session);
    const answer = { ...Promise.withResolvers<unknown>(), session };
    this.#pending.set(id, answer);
    const result = await within(ms, answer.promise, signal).finally(() => this.#pending.delete(id));
    if (result !== undefined) return result;
    signal?.throwIfAborted();
    throw new Unanswered(
      session
        ? "The page does not respond: it is busy, or still loading. Try again, or leave it with browser_goto."
        : "The browser does not respond. browser_open starts it again.",
    );
  }

  /** An event has one listener, which hears it only when it has the shape. */
  on<T>(event: string, shape: z.ZodType<T>, listener: (params: T, session: string) => void): void {
    this.#listeners.set(event, (params, session) => {
      const parsed = shape.safeParse(params);
      if (parsed.success) listener(parsed.data, session);
    });
  }

  receive(text: string): void {
    for (const [index, piece] of text.split("\0").entries()) {
      if (index > 0) {
        if (!this.#isSkipping) this.#handle(this.#partial);
        [this.#partial, this.#isSkipping] = ["", false];
      }
      if (!this.#isSkipping) this.#partial += piece;
      if (this.#partial.length <= MAX_MESSAGE) continue;
      const id = Number(/^\{"id":(\d+)/.exec(this.#partial)?.[1]);
      this.#pending.get(id)?.reject(new ToolError("The answer is too large. Ask browser_eval for a part of it."));
      [this.#partial, this.#isSkipping] = ["", true];
    }
  }

  /** A session that has gone answers nothing more. */
  forget(session: string): void {
    for (const answer of this.#pending.values()) {
      if (answer.session === session) answer.reject(new Refused("That part of the page has gone. Try again."));
    }
  }

  end(reason: Error): void {
    this.#ended = reason;
    for (const { reject } of this.#pending.values()) reject(reason);
  }

  #handle(text: string): void {
    const { id, result, error, method = "", params, sessionId = "" } = Message.safeParse(jsonOrUndefined(text)).data ??
      {};
    if (id === undefined) return this.#listeners.get(method)?.(params, sessionId);
    const answer = this.#pending.get(id);
    if (error) answer?.reject(new Refused(`The browser says: ${oneLine(error.message, 200)}. Try again.`));
    else answer?.resolve(result ?? {});
  }
}

/** For `catch`, where a page that moves on or is slow is no failure. */
export function unlessFleeting(error: unknown): undefined {
  if (!(error instanceof Refused || error instanceof Unanswered)) throw error;
}

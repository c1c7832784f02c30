import { createParser } from "eventsource-parser";
import type * as z from "zod/mini";
import { t } from "../base/language.ts";
import { parseShape } from "../base/shape.ts";
import { type ReplyReader, Transient } from "./http.ts";
import type { Reply } from "./provider.ts";

/** A reply that arrives as server-sent events. */
export abstract class EventReader implements ReplyReader {
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({
    onEvent: ({ data }) => this.#reply ??= data.trim() ? this.handle(data) : undefined,
  });
  #reply?: Reply;

  constructor(protected readonly onText: (text: string) => void) {}

  /** Gives the reply at the event that completes it. */
  protected abstract handle(data: string): Reply | undefined;

  push(chunk: Uint8Array): Reply | undefined {
    this.#parser.feed(this.#decoder.decode(chunk, { stream: true }));
    return this.#reply;
  }

  end(): Reply | undefined {
    this.#parser.feed("\n\n");
    return this.#reply;
  }
}

/** A part of a reply that does not fit its shape fails this try, and the request is made again. */
export function readPart<T>(shape: z.ZodMiniType<T>, value: unknown): T {
  return parseShape(shape, value, (problem) => new Transient(t("provider.malformed", { problem })));
}

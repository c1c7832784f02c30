import { decode } from "fast-png";
import * as z from "zod/mini";
import { jsonOrUndefined } from "../../base/shape.ts";
import { Bell } from "../../base/waiting.ts";
import type { JsonObject } from "../../mcp/catalogue.ts";
import { type Outcome, textOf } from "../../mcp/outcome.ts";
import type { CallOptions, Session } from "../../mcp/session.ts";
import { attempt, type Check, expect } from "./check.ts";

const ANSWER_MS = 5000;
const State = z.object({ screen: z.object({ width: z.number(), height: z.number() }) });

/** The doctor's end of a connection to a desktop. */
export class Probe {
  readonly #topics: unknown[] = [];
  readonly #heard = new Bell();

  constructor(readonly session: Session, readonly stopped: AbortSignal) {
    session.onEvent = ({ topic }) => {
      this.#topics.push(topic);
      this.#heard.ring();
    };
  }

  call(name: string, args: JsonObject, options?: CallOptions): Promise<Outcome> {
    return this.session.call({ name, timeoutMs: ANSWER_MS }, args, { signal: this.stopped, ...options });
  }

  /** The answer of a call that must succeed. */
  async value<T>(name: string, args: JsonObject, shape: z.ZodMiniType<T>): Promise<T> {
    const { denial, content } = await this.call(name, args);
    const parsed = shape.safeParse(jsonOrUndefined(textOf(content)));
    expect(!denial && parsed.success, `${name}: ${textOf(content)}`);
    return parsed.data as T;
  }

  expectDenial(denial: string | undefined, wanted: string): void {
    expect(denial === wanted, denial);
  }

  /** Gives a way to wait for the next event on `topic`. */
  listenFor(topic: string): (ms: number) => Promise<boolean | undefined> {
    const from = this.#topics.length;
    return (ms) => this.#heard.until(() => this.#topics.includes(topic, from), ms, this.stopped);
  }

  /** An empty desktop may rightly be of one colour, so that is a fault only while a window is open. */
  checkCapture(hasWindow: boolean): Promise<Check> {
    return attempt("capture", async () => {
      const { content } = await this.call("screenshot", {});
      const image = content.find((block) => block.type === "image");
      expect(image, textOf(content));
      const { width, height, channels, data } = decode(Uint8Array.fromBase64(image.data));
      const size = `${width}x${height}`;
      const { screen } = await this.value("desktop_state", {}, State);
      expect(width > 0 && size === `${screen.width}x${screen.height}`, { size, screen });
      expect(!hasWindow || data.some((value, at) => value !== data[at % channels]), { size, colours: 1 });
      return size;
    });
  }
}

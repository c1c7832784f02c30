// All that goes to the desktop, which drops a line with a fraction in it, and hangs up on one that is too long.
import { MAX_CHAT_LINE, RICH_CHAT, type ToDesktop } from "../../base/chat_protocol.ts";
import type { JsonChannel } from "../../base/json_channel.ts";
import { byteLength, clipMiddle } from "../../base/text.ts";

/** Fits a line even when every character needs an escape. */
const MAX_TEXT = 500_000;
const MAX_HELD = 200;

export function fits(message: ToDesktop): boolean {
  return byteLength(JSON.stringify(message)) + 1 < MAX_CHAT_LINE;
}

export function clipped(text: string, limit: number = MAX_TEXT): string {
  return clipMiddle(text, limit, () => "\n[…]\n");
}

export class Outbox {
  /** The desktop knows Warrant's own messages. */
  isRich = false;
  #channel?: JsonChannel;
  #isWelcome = false;
  #held: ToDesktop[] = [];

  open(channel: JsonChannel): void {
    this.#channel = channel;
  }

  welcomed(features: string[]): void {
    this.isRich = features.includes(RICH_CHAT);
    this.#isWelcome = this.#channel !== undefined;
    for (const message of this.#held.splice(0)) this.tell(message);
  }

  close(): void {
    this.#channel = undefined;
    this.#isWelcome = this.isRich = false;
  }

  /** For now or never. */
  send(message: ToDesktop): void {
    const whole = JSON.parse(
      JSON.stringify(message, (_, value) => typeof value === "number" ? Math.round(value) : value),
    );
    if (!this.isRich) delete whole.images;
    if (fits(whole)) void this.#channel?.send(whole);
  }

  /** Part of an exchange, so it waits for a link that is down. The oldest makes way, since the end matters most. */
  tell(message: ToDesktop): void {
    if (this.#isWelcome) return this.send(message);
    if (this.#held.push(message) > MAX_HELD) this.#held.shift();
  }

  /** Part of an exchange that is of no use later. */
  show(message: ToDesktop): void {
    if (this.#isWelcome) this.send(message);
  }

  /** Of a kind that the panel shows. */
  notice(detail: string, chat?: string): void {
    this.send({ t: "progress", chat, kind: "notice", detail: clipped(detail) });
  }

  async flushed(): Promise<void> {
    await this.#channel?.flushed();
  }
}

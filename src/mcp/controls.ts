import * as z from "zod/mini";
import { jsonOrUndefined } from "../base/shape.ts";
import { Bell, sleep, within } from "../base/waiting.ts";
import type { JsonObject } from "./catalogue.ts";
import { type Outcome, textOf, textOutcome } from "./outcome.ts";

const PROMPT_MS = 45_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 15_000;
const RELEASE_MS = 1500;

const Subscription = z.object({ unavailable: z.nullish(z.array(z.string())) });
const RoomState = z.object({ controller_id: z.string(), you_have_control: z.boolean() });

export interface Desk {
  has(tool: string): boolean;
  /** A call of the runtime's own. */
  call(tool: string, args: JsonObject, signal?: AbortSignal): Promise<Outcome>;
  /** On the built-in desktop, a person who takes the controls stops the run even if it did not hold them. */
  anyTakeInterrupts: boolean;
  onTaken(person: string): void;
  onWaiting(): void;
}

/** The agent's side of sharing a desktop's keyboard and mouse with people. */
export class Controls {
  readonly #changed = new Bell();
  #isHeld = false;
  #wasAsked = false;
  #hearsEvents = false;

  constructor(private readonly desk: Desk, private readonly stop: AbortSignal) {}

  /** Subscribes, so that a person's interruption is heard. Gives false when the desktop will not say. */
  async listen(): Promise<boolean> {
    if (!this.desk.has("subscribe_events")) return !this.desk.has("request_control");
    const { content, denial } = await this.desk.call("subscribe_events", { topics: ["control"] }, this.stop);
    const unavailable = Subscription.safeParse(jsonOrUndefined(textOf(content))).data?.unavailable;
    return this.#hearsEvents = !denial && !unavailable?.includes("control");
  }

  handleEvent({ topic, change, controller_name: person }: JsonObject): void {
    if (topic !== "control") return;
    if (change === "taken_from_you" || (change === "moved" && this.desk.anyTakeInterrupts)) {
      this.desk.onTaken(typeof person === "string" ? person : "");
    }
    this.#isHeld = change === "granted_to_you";
    if (change === "taken_from_you") this.#wasAsked = false;
    if (change === "released" || change === "granted_to_you") this.#changed.ring();
  }

  /** Makes `call`, with the controls if it needs them, and waits out `room` refusals for `patienceMs` at most. */
  async use(call: () => Promise<Outcome>, isGated: boolean, patienceMs: number): Promise<Outcome> {
    const deadline = performance.now() + patienceMs;
    for (let wait = FIRST_RETRY_MS;; wait = Math.min(wait * 2, LONGEST_RETRY_MS)) {
      const refusal = isGated ? await this.#acquire(deadline) : undefined;
      const outcome = refusal ?? await call();
      if (outcome.denial !== "room") return outcome;
      if (!refusal) await this.#noteLoss();
      if (wait === FIRST_RETRY_MS && !this.stop.aborted) this.desk.onWaiting();

      const left = deadline - performance.now();
      if (left <= 0) return outcome;
      // After a loss, the event that says who took them may still be on its way.
      await (refusal ? this.#changed.next(Math.min(wait, left), this.stop) : sleep(Math.min(wait, left), this.stop));
      if (this.stop.aborted) return outcome;
      isGated = true;
    }
  }

  /** Also after a request that was cancelled, since a late yes would still hand the controls over. */
  async release(): Promise<void> {
    if (!this.#wasAsked || !this.desk.has("release_control")) return;
    const impatience = new AbortController();
    const released = this.desk.call("release_control", {}, impatience.signal);
    if (!await within(RELEASE_MS, released)) impatience.abort();
    await released;
  }

  /** Gives the refusal, if there is one. */
  async #acquire(deadline: number): Promise<Outcome | undefined> {
    if (this.#isHeld || this.stop.aborted || !this.desk.has("request_control")) return undefined;
    this.#wasAsked = true;
    const timeout = Math.round(Math.max(1000, Math.min(PROMPT_MS, deadline - performance.now())));
    const { content, denial } = await this.desk.call("request_control", { timeout_ms: timeout }, this.stop);
    if (denial === undefined || denial === "unknown_tool") return void (this.#isHeld = true);
    if (this.stop.aborted) return textOutcome("The run stopped while it waited for the controls.", "skipped");
    return { content, denial: denial === "tool_error" ? "room" : denial };
  }

  /** Without events, a refusal while we thought that we held the controls is the only sign that someone took them. */
  async #noteLoss(): Promise<void> {
    const wasHeld = this.#isHeld;
    this.#isHeld = false;
    if (!wasHeld || this.#hearsEvents || !this.desk.has("room_state")) return;
    const { content } = await this.desk.call("room_state", {}, this.stop);
    const room = RoomState.safeParse(jsonOrUndefined(textOf(content))).data;
    if (room?.controller_id && !room.you_have_control) this.desk.onTaken("");
  }
}

// Turns a conversation's events into what a face draws, alike for a live run and a recorded one.
import { Bill } from "../agent/bill.ts";
import type { EventOf, LiveEvent, RunEvent } from "../agent/events.ts";
import { FINISH } from "../agent/own_tools.ts";
import { imagesAmong } from "../agent/record.ts";
import type { Entry, News, RunEnd, Step } from "../base/dialogue.ts";
import { t } from "../base/language.ts";
import { clipMiddle, oneLine } from "../base/text.ts";
import { outputOf } from "../mcp/outcome.ts";
import type { PriceTable } from "../providers/prices.ts";
import { NO_TOKENS } from "../providers/usage.ts";
import type { Receipt } from "../trail/writer.ts";
import type { Face } from "./print.ts";
import { agentPrefix, checkLines, costPhrase, dollarsPhrase, retryPhrase } from "./wording.ts";

const LONGEST = { line: 400, result: 4000 };

export interface Recorded {
  event: RunEvent;
  receipt: Receipt;
}

type Place = Pick<Entry, "key" | "at">;
type EntryOf<Kind extends Entry["kind"]> = Extract<Entry, { kind: Kind }>;

/** Each event with its run's bill as it then stood. */
export function* withBills(chain: Recorded[], prices: PriceTable): Generator<[Recorded, Bill]> {
  let bill = new Bill(prices);
  for (const recorded of chain) {
    if (recorded.event.kind === "started") bill = new Bill(prices);
    bill.add(recorded.event, recorded.receipt.at);
    yield [recorded, bill];
  }
}

let unrecordedEntries = 0;

function placeNow(): Place {
  return { key: `live.${++unrecordedEntries}`, at: new Date().toISOString() };
}

export class Entries implements Face {
  readonly #entries = new Map<string, Entry>();
  /** What the person said, and was shown at once, that is not on record yet. */
  #awaited: string[] = [];
  /** Where the reply that is awaited goes, and its text so far. */
  #reply?: Place & { text: string };
  readonly #openSteps = new Map<string, { id: string; step: Place & Step }>();
  readonly #turns = new Map<number | undefined, number>();
  /** Held back, so that it can follow the answer. */
  #proof?: Entry;
  /** The replies since the last call. An answer that was cut off is several of them. */
  #lastWords: string[] = [];
  readonly #shownAnswers = new Set<string>();
  #goal = "";
  #wasHandedOver = false;

  /** `tell` hears of every change. */
  constructor(public tell: (news: News) => void = () => {}) {}

  get all(): Entry[] {
    return [...this.#entries.values()];
  }

  said(text: string): void {
    this.#awaited.push(text);
    this.#put({ ...placeNow(), kind: "person", text });
  }

  /** Something that was `said` will never be on record. */
  withdraw(text: string): boolean {
    const index = this.#awaited.indexOf(text);
    if (index >= 0) this.#awaited.splice(index, 1);
    return index >= 0;
  }

  notice(text: string, tone: "plain" | "warning" = "plain"): void {
    this.#put({ ...placeNow(), kind: "notice", text, tone });
  }

  /** The end of a run that has none on record. */
  broke(outcome: RunEnd["outcome"], reason: string): void {
    this.settle();
    const nothing = { turns: 0, calls: 0, tokens: NO_TOKENS, cost: dollarsPhrase(0) };
    this.#put({ ...placeNow(), kind: "ending", outcome, reason, ...nothing });
  }

  /** Closes all that a run has left open. */
  settle(): void {
    this.#dropReply();
    this.#showProof();
    for (const { step } of this.#openSteps.values()) this.#put({ ...step, ms: 0, denial: "unanswered" });
    this.#openSteps.clear();
  }

  live(event: LiveEvent): void {
    if (event.kind === "notice") this.notice(event.text, "warning");
    else if (event.kind === "progress") this.#progress(event.id, event.message);
    else if (event.agent === undefined) this.#stream(event.text);
  }

  recorded(event: RunEvent, { run, seq, at, attachments }: Receipt, bill: Bill): void {
    const place = { key: `${run}.${seq}`, at };
    const isMain = !("agent" in event) || event.agent === undefined;
    switch (event.kind) {
      case "started":
        this.settle();
        // A run that takes over from another model repeats the goal, and the person said it only once.
        this.#heard(event.goal, place, this.#wasHandedOver && event.goal.endsWith(this.#goal));
        [this.#goal, this.#wasHandedOver] = [event.goal, false];
        return;
      case "steered":
        return this.#heard(event.text, place);
      case "request":
        if (!isMain) return;
        this.#dropReply();
        this.#showProof();
        return void (this.#reply = { ...place, text: "" });
      case "lost":
        return isMain ? this.#dropReply() : undefined;
      case "retry": {
        if (isMain) this.#dropReply();
        if (isMain) this.#reply = { key: `${place.key}.reply`, at, text: "" };
        const text = agentPrefix(event) + oneLine(retryPhrase(event), LONGEST.line);
        return this.#put({ ...place, kind: "notice", text, tone: "warning", about: "retry" });
      }
      case "turn":
        this.#turns.set(event.agent, event.turn);
        return isMain ? this.#replied(event, place) : undefined;
      case "call":
        return event.by === "model" && !(isMain && event.name === FINISH.name) ? this.#called(event, place) : undefined;
      case "substituted":
        return this.#progress(event.id, t("face.substituted", { name: event.name, twin: event.twin }));
      case "refused":
        return this.#progress(event.id, `[${event.denial}] ${event.text}`);
      case "result":
        return this.#answered(event, attachments);
      case "proof": {
        const claims = event.checks.map((finding) => {
          const { claim, by, passed } = finding;
          return { claim, by, passed, lines: checkLines(finding).map((line) => oneLine(line, LONGEST.line)) };
        });
        this.#showProof();
        return void (this.#proof = { ...place, kind: "proof", claims });
      }
      case "folded": {
        const text = agentPrefix(event) + t("face.folded");
        return this.#put({ ...place, kind: "notice", text, tone: "plain", about: "fold" });
      }
      case "forgotten":
        return this.#put({ ...place, kind: "notice", text: t("history.forgotten"), tone: "plain" });
      case "ended":
        return this.#ended(event, place, run, bill);
    }
  }

  #put(entry: Entry): void {
    this.#entries.set(entry.key, entry);
    this.tell({ kind: "entry", entry });
  }

  #heard(text: string, place: Place, isRepeat = false): void {
    this.#shownAnswers.clear();
    this.#lastWords = [];
    if (!this.withdraw(text) && !isRepeat) this.#put({ ...place, kind: "person", text });
  }

  #stream(more: string): void {
    if (!this.#reply) return;
    const { key } = this.#reply;
    const entry: EntryOf<"agent"> = {
      ...this.#reply,
      kind: "agent",
      text: this.#reply.text += more,
      isStreaming: true,
    };
    if (this.#entries.has(key)) {
      this.#entries.set(key, entry);
      this.tell({ kind: "text", key, text: more });
    } else if (entry.text.trim()) this.#put(entry);
  }

  #dropReply(): void {
    const key = this.#reply?.key;
    this.#reply = undefined;
    if (key && this.#entries.delete(key)) this.tell({ kind: "dropped", key });
  }

  #replied({ reply: { text, calls } }: EventOf<"turn">, place: Place): void {
    // Asked for proof, a model often repeats its answer.
    const isRepeat = this.#shownAnswers.has(text.trim()) && calls.every(({ name }) => name === FINISH.name);
    const words = [...this.#lastWords, text];
    for (const start of words.keys()) this.#shownAnswers.add(words.slice(start).join("").trim());
    this.#lastWords = calls.length > 0 ? [] : words;
    if (!text.trim() || isRepeat) return this.#dropReply();
    this.#put({ ...this.#reply ?? place, kind: "agent", text, isStreaming: false });
    this.#reply = undefined;
  }

  #called(event: EventOf<"call">, place: Place): void {
    const { id, name: tool, agent } = event;
    const given = JSON.stringify(event.arguments) ?? "{}";
    const detail = given === "{}" ? "" : oneLine(given, LONGEST.line);
    const facts = { tool: oneLine(tool, LONGEST.line), detail, agent, turn: this.#turns.get(agent) ?? 0 };
    const step: Place & Step = { ...place, kind: "step", ...facts, startedAt: Date.parse(place.at), images: [] };
    this.#openSteps.set(callKey(event), { id, step });
    this.#put(step);
  }

  #progress(id: string, message: string): void {
    const open = this.#openSteps.values().find((open) => open.id === id);
    if (open) this.#put({ ...open.step, progress: oneLine(message, LONGEST.line) });
  }

  #answered(event: EventOf<"result">, attachments: string): void {
    const { content, denial, ms } = event;
    const open = event.by === "model" && this.#openSteps.get(callKey(event));
    if (!open) return;
    this.#openSteps.delete(callKey(event));
    const images = imagesAmong(attachments.split(" "), content);
    const result = clipMiddle(outputOf(content), LONGEST.result, () => "\n…\n");
    this.#put({ ...open.step, ms, result, denial, images });
  }

  #showProof(): void {
    if (this.#proof) this.#put(this.#proof);
    this.#proof = undefined;
  }

  #ended(
    { outcome, reason, answer = "", isHandedOver }: EventOf<"ended">,
    place: Place,
    run: number,
    bill: Bill,
  ): void {
    this.#dropReply();
    if (answer.trim() && !this.#shownAnswers.has(answer.trim())) {
      this.#put({ ...place, key: `${place.key}.answer`, kind: "agent", text: answer, isStreaming: false });
    }
    this.settle();
    this.#wasHandedOver = Boolean(isHandedOver);
    const { turns, calls, usage: tokens } = bill.summary!;
    const cost = costPhrase(bill.dollars, bill.summary!);
    const ending = { ...place, kind: "ending", run, outcome, turns, calls, tokens, cost } as const;
    if (!isHandedOver) return this.#put({ ...ending, reason });
    // Its figures count, but nothing went wrong.
    this.#put(ending);
    this.#put({ ...place, key: `${place.key}.next`, kind: "notice", text: reason ?? "", tone: "plain" });
  }
}

/** A model may give two calls one id. */
function callKey({ agent, index }: EventOf<"call" | "result">): string {
  return `${agent} ${index}`;
}

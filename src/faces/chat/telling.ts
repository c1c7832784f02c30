// One exchange, as the messages that a panel draws.
import type { Entry, News, ProvenClaim, RunEnd, Step } from "../../base/dialogue.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { promptTokens } from "../../providers/usage.ts";
import { claimPhrase, dollarsPhrase } from "../wording.ts";
import { clipped, type Outbox } from "./outbox.ts";

/** A panel that is not ours draws a new row for each line of a call's progress. */
const ROW_EVERY_MS = 5000;
const MAX_ROW = 400;

export function stepDetail({ agent, detail }: Step): string {
  return agent === undefined ? detail : `(${t("face.agent", { agent })}) ${detail}`;
}

export function proofText(claims: ProvenClaim[]): string {
  return claims.map((claim) => claimPhrase(claim, MAX_ROW)).join("\n");
}

export function endingText({ run, outcome, reason, cost }: RunEnd): string {
  return [run && t("serve.ended", { run, outcome: t(`outcome.${outcome}`), cost }), reason].filter(Boolean).join(" ");
}

function resultRow({ denial, result = "", images }: Step): string {
  const parts = [denial && `[${denial}]`, result, ...images.map(() => t("chat.image"))];
  return oneLine(parts.filter(Boolean).join(" "), MAX_ROW) || t("chat.noOutput");
}

export class Telling {
  #answer = "";
  #turn = 0;
  #streaming?: string;
  /** The keys of the entries that have had their last word. */
  readonly #told = new Set<string>();
  readonly #running = new Map<string, { progress?: string; at: number }>();

  constructor(private readonly chat: string, private readonly outbox: Outbox) {}

  hear(news: News): void {
    if (news.kind === "text" && news.key === this.#streaming) this.#stream(news.text);
    if (news.kind === "dropped" && news.key === this.#streaming) this.#dropStream();
    if (news.kind === "entry" && !this.#told.has(news.entry.key)) this.#tell(news.entry);
  }

  /** `endings` are several when a message came just as a run ended. */
  close(chats: Iterable<string>, endings: RunEnd[], isStopped: boolean): void {
    const { chat, outbox } = this;
    const { outcome, run } = endings.at(-1)!;
    const reason = clipped(endings.at(-1)!.reason ?? t(`outcome.${outcome}`));
    const sum = (count: (ending: RunEnd) => number): number => endings.reduce((all, one) => all + count(one), 0);
    const cost = totalCost(endings);
    this.#dropStream();
    // A panel that has drawn anything shows no text that comes with the end.
    if (outcome === "failed") outbox.tell({ t: "delta", chat, text: reason });
    if (outcome === "unproven") outbox.tell({ t: "progress", chat, kind: "notice", detail: reason, turn: this.#turn });
    if (outcome === "interrupted") outbox.tell({ t: "step", chat, tool: outcome, detail: reason, turn: this.#turn });
    for (const chat of chats) {
      outbox.tell(
        outcome === "failed" ? { t: "failed", chat, text: reason, cost } : {
          t: "done",
          chat,
          text: this.#answer,
          turns: sum(({ turns }) => turns),
          calls: sum(({ calls }) => calls),
          in_toks: sum(({ tokens }) => promptTokens(tokens)),
          out_toks: sum(({ tokens }) => tokens.output),
          stopped_by: outcome === "finished" ? undefined : outcome === "interrupted" && isStopped ? "stopped" : outcome,
          cost,
          outcome,
          run,
        },
      );
    }
  }

  #tell(entry: Entry): void {
    const { chat, outbox } = this;
    if (entry.kind === "step") return this.#tellStep(entry);
    if (entry.kind === "agent" && entry.isStreaming) {
      this.#dropStream();
      this.#streaming = entry.key;
      return this.#stream(entry.text);
    }
    this.#told.add(entry.key);
    if (entry.kind === "agent") {
      if (!entry.text.trim()) return this.#dropStream();
      this.#streaming = undefined;
      outbox.tell({ t: "delta", chat, text: this.#answer = clipped(entry.text) });
    } else if (entry.kind === "proof") {
      const { claims } = entry;
      outbox.tell({ t: "progress", chat, kind: "proof", detail: proofText(claims), turn: this.#turn, claims });
    } else if (entry.kind === "notice") {
      const kind = entry.about === "fold" ? "compacting" : "notice";
      outbox.tell({ t: "progress", chat, kind, detail: clipped(entry.text), turn: this.#turn });
    }
  }

  #tellStep(entry: Step & { key: string }): void {
    const { chat, outbox } = this;
    const { key: step, tool, turn, progress, ms, denial, images, result = "" } = entry;
    this.#turn = turn;
    if (!this.#running.has(step)) {
      this.#running.set(step, { at: 0 });
      outbox.tell({ t: "step", chat, tool, detail: clipped(stepDetail(entry)), turn, step });
    }
    const last = this.#running.get(step)!;
    if (ms !== undefined) {
      this.#running.delete(step);
      this.#told.add(step);
      const detail = outbox.isRich ? result : resultRow(entry);
      outbox.tell({ t: "progress", chat, kind: "result", detail, turn, step, denial, ms, images });
    } else if (progress && progress !== last.progress && (outbox.isRich || Date.now() - last.at > ROW_EVERY_MS)) {
      this.#running.set(step, { progress, at: Date.now() });
      outbox.show({ t: "progress", chat, kind: "running", detail: oneLine(progress, MAX_ROW), turn, step });
    }
  }

  #stream(text: string): void {
    if (text && this.outbox.isRich) this.outbox.show({ t: "stream", chat: this.chat, text: clipped(text) });
  }

  #dropStream(): void {
    if (this.#streaming && this.outbox.isRich) this.outbox.show({ t: "stream", chat: this.chat });
    this.#streaming = undefined;
  }
}

/** Costs come in words, so only plain amounts are added up. */
function totalCost(endings: RunEnd[]): string {
  const costs = endings.map(({ cost }) => cost);
  const dollars = costs.reduce((all, cost) => all + Number(/^\$([\d.]+)$/.exec(cost)?.[1]), 0);
  return costs.length === 1 || Number.isNaN(dollars) ? costs.join(" + ") : dollarsPhrase(dollars);
}

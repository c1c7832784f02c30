// The faces of `warrant run`: narration with the answer on stdout, or one JSON event a line.
import type { Bill } from "../agent/bill.ts";
import type { LiveEvent, RunEvent } from "../agent/events.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import type { Receipt } from "../trail/writer.ts";
import { billPhrase, callPhrase, modelPhrase, resultText, retryPhrase } from "./wording.ts";

const WIDTH = 160;

export interface Face {
  /** Called once the event is on disk, so nothing shown here can be lost. */
  recorded(event: RunEvent, receipt: Receipt, bill: Bill): void;
  live(event: LiveEvent): void;
}

export const JSON_FACE: Face = {
  recorded(event, { run, seq, at }, { summary, dollars }): void {
    const { turns, calls, usage, uncounted } = summary!;
    const totals = event.kind === "ended" && { turns, calls, usage, uncounted, dollars: dollars ?? null };
    printJson({ run, seq, at, ...event, ...totals });
  },
  live: printJson,
};

export const TEXT_FACE: Face = {
  recorded(event, { run }, bill): void {
    switch (event.kind) {
      case "started":
        return narrate(t("face.started", { run, model: modelPhrase(event), socket: event.socket }), "dim");
      case "turn":
        return event.reply.calls.length > 0 && event.reply.text.trim() ? narrate(event.reply.text.trim()) : undefined;
      case "retry":
        return narrate(retryPhrase(event), "yellow");
      case "call":
        return event.by === "model" ? narrate(`> ${callPhrase(event, WIDTH)}`, "bold") : undefined;
      case "refused":
        return narrate(`  [${event.denial}] ${oneLine(event.text, WIDTH)}`, "yellow");
      case "result":
        if (event.by === "model") narrate(`  ${oneLine(resultText(event), WIDTH)}`, event.denial ? "yellow" : "dim");
        return;
      case "ended":
        if (event.answer?.trim()) print(event.answer.trimEnd());
        if (event.reason) narrate(event.reason, "red");
        return narrate(t("face.ended", { run, outcome: t(`outcome.${event.outcome}`), bill: billPhrase(bill) }), "dim");
    }
  },
  live(event): void {
    if (event.kind === "notice") narrate(event.text, "yellow");
    if (event.kind === "progress") narrate(`  ${oneLine(event.message, WIDTH)}`, "dim");
  },
};

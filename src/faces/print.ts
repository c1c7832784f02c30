// The faces of `warrant run`: narration with the answer on stdout, or one JSON event a line.
import type { Bill } from "../agent/bill.ts";
import type { LiveEvent, RunEvent } from "../agent/events.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, type Style } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import type { Receipt } from "../trail/writer.ts";
import {
  agentPrefix,
  callPhrase,
  checkLines,
  claimPhrase,
  endPhrase,
  modelPhrase,
  resultText,
  retryPhrase,
} from "./wording.ts";

const WIDTH = 160;

export interface Face {
  /** Called once the event is on disk, so nothing shown here can be lost. */
  recorded(event: RunEvent, receipt: Receipt, bill: Bill): void;
  live(event: LiveEvent): void;
}

export const JSON_FACE: Face = {
  recorded(event, { run, seq, at }, { summary, dollars }): void {
    const { turns, calls, usage, uncounted, proof = [] } = summary!;
    const totals = event.kind === "ended" && { turns, calls, usage, uncounted, dollars: dollars ?? null, proof };
    printJson({ run, seq, at, ...event, ...totals });
  },
  live: printJson,
};

export const TEXT_FACE: Face = {
  recorded(event, { run }, bill): void {
    const say = (text: string, style?: Style): void => narrate(agentPrefix(event) + text, style);
    switch (event.kind) {
      case "started":
        return say(t("face.started", { run, model: modelPhrase(event), socket: event.socket }), "dim");
      case "turn":
        return event.reply.calls.length > 0 && event.reply.text.trim() ? say(event.reply.text.trim()) : undefined;
      case "retry":
        return say(retryPhrase(event), "yellow");
      case "call":
        return event.by === "model" ? say(`> ${callPhrase(event, WIDTH)}`, "bold") : undefined;
      case "substituted":
        return say(`  ${t("face.substituted", { name: event.name, twin: event.twin })}`, "dim");
      case "refused":
        return say(`  [${event.denial}] ${oneLine(event.text, WIDTH)}`, "yellow");
      case "result":
        return event.by === "model"
          ? say(`  ${oneLine(resultText(event), WIDTH)}`, event.denial ? "yellow" : "dim")
          : undefined;
      case "proof":
        for (const finding of event.checks) {
          say(claimPhrase(finding, WIDTH), finding.passed ? "bold" : "yellow");
          for (const line of checkLines(finding)) say(`  ${oneLine(line, WIDTH)}`, "dim");
        }
        return;
      case "folded":
        return say(t("face.folded"), "dim");
      case "ended":
        if (event.answer?.trim()) print(event.answer.trimEnd());
        if (event.reason) say(event.reason, "red");
        // A script would start again from its first call.
        if (event.reason && bill.summary!.provider !== "script") say(t("face.carryOn", { run }), "dim");
        return say(endPhrase(run, bill), "dim");
    }
  },
  live(event): void {
    if (event.kind === "notice") narrate(event.text, "yellow");
    if (event.kind === "progress") narrate(`  ${oneLine(event.message, WIDTH)}`, "dim");
  },
};

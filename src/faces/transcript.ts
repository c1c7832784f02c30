// A recorded run, turn by turn, clipped for a terminal.
import type { RunEvent } from "../agent/events.ts";
import { leftOutOf } from "../agent/record.ts";
import { t } from "../base/language.ts";
import { oneLine } from "../base/text.ts";
import {
  agentPrefix,
  callPhrase,
  checkLines,
  claimPhrase,
  modelPhrase,
  resultText,
  retryPhrase,
  tokensPhrase,
} from "./wording.ts";

const CLIP = { lines: 12, width: 200 };

/** The lines for one event. What a model or tool said is indented, so it cannot pass for a heading. */
export function transcriptLines(event: RunEvent, at: string): string[] {
  return linesOf(event, at).map((line) => line && agentPrefix(event) + line);
}

function linesOf(event: RunEvent, at: string): string[] {
  switch (event.kind) {
    case "started":
      return [
        t("history.started", { at, model: modelPhrase(event), socket: event.socket }),
        ...event.parent ? [t("history.parent", { run: event.parent })] : [],
        t("history.goal"),
        ...indented(event.goal.split("\n")),
      ];
    case "offered":
      return [
        ...event.system === undefined ? [] : [t("history.system"), ...indented(event.system.split("\n"))],
        t("history.offered", {
          names: [...event.tools.map(({ name }) => name), ...event.described?.names ?? []].join(", "),
        }),
      ];
    case "briefed":
      return [t("history.note"), ...indented(clipped(Object.values(event.items).join("\n")))];
    case "delegated":
      return [t("history.task"), ...indented(clipped(event.task))];
    case "request":
      return ["", t("history.request", { request: event.request })];
    case "substituted":
      return [`    ${t("face.substituted", { name: event.name, twin: event.twin })}`];
    case "approval":
      return [`    ${t(`face.approval.${event.answer}`)}`];
    case "folded":
      return ["", t("face.folded"), ...indented(clipped(JSON.stringify(event.fold, null, 1)))];
    case "forgotten":
      return [t("history.forgotten")];
    case "turn": {
      const { usage, reasoning, text } = event.reply;
      return [
        t("history.turn", { turn: event.turn, tokens: usage ? tokensPhrase(usage) : t("history.noTokens") }),
        ...reasoning ? [`  ${t("history.reasoning")}`, ...indented(clipped(reasoning))] : [],
        ...text.trim() ? [`  ${t("history.said")}`, ...indented(clipped(text))] : [],
      ];
    }
    case "retry":
      return [oneLine(retryPhrase(event), CLIP.width)];
    case "lost":
      return [t("history.lost")];
    case "call":
      return [`  > ${callPhrase(event, CLIP.width)}${event.by === "runtime" ? ` ${t("history.byRuntime")}` : ""}`];
    case "refused":
      return indented(clipped(`[${event.denial}] ${event.text}`));
    case "result":
      return event.by === "model" || event.denial ? indented(clipped(resultText(event), leftOutOf(event))) : [];
    case "proof":
      return event.checks.flatMap((finding) => [
        `  ${claimPhrase(finding, CLIP.width)}`,
        ...indented(checkLines(finding).flatMap((line) => clipped(line))),
      ]);
    case "steered":
      return ["", t("history.steered"), ...indented(event.text.split("\n"))];
    case "note":
      return [`  ${t("history.note")}`, ...indented(clipped(event.text))];
    case "shed":
      return [t("history.shed", { keep: event.keep })];
    case "ended":
      return event.reason ? ["", t("history.reason"), ...indented(clipped(event.reason))] : [];
  }
}

function indented(lines: string[]): string[] {
  return lines.map((line) => `    ${line}`.trimEnd());
}

function clipped(text: string, leftOut = 0): string[] {
  const lines = text.split("\n", CLIP.lines).map((line) => line.slice(0, CLIP.width).toWellFormed());
  const omitted = leftOut + text.trimEnd().length - lines.join("\n").length;
  return omitted > 0 ? [...lines, t("history.clipped", { count: omitted })] : lines;
}

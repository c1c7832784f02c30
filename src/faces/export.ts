// A whole run as a document, with nothing clipped.
import type { RunEvent } from "../agent/events.ts";
import { t } from "../base/language.ts";
import { oneLine } from "../base/text.ts";
import { textOf } from "../mcp/outcome.ts";
import {
  agentPrefix,
  checkLines,
  dollarsPhrase,
  modelPhrase,
  retryPhrase,
  tokensPhrase,
  verdictPhrase,
} from "./wording.ts";

/** A recorded event, with its cost if it is a turn. Null is a cost that is not known. */
export type ExportedEvent = RunEvent & { seq: number; at: string; dollars?: number | null };

/** Headings are in our words. All that a user, a model or a tool wrote is in a quote. */
export interface Layout {
  heading(text: string, level: number): string;
  quote(text: string): string;
}

export const LAYOUTS: Record<string, Layout> = {
  md: {
    // A name from a model can be in a heading, so anything that could mark up is escaped.
    heading: (text, level) =>
      `${"#".repeat(level)} ${
        oneLine(text, 400).replace(/[\\`*<>[\]!&|~]|(?<![a-z0-9])_|(?<=www)\.|:(?=\/\/)/gi, "\\$&")
      }`,
    quote(text): string {
      const fence = "`".repeat(
        1 + (text.match(/```+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2),
      );
      return `${fence}text\n${text}\n${fence}`;
    },
  },
  text: {
    heading: (text, level) => level < 3 ? `== ${oneLine(text, 400)} ==` : `${oneLine(text, 400)}`,
    quote: (text) => text.replace(/^/gm, "    "),
  },
};

export function exportBlocks(event: ExportedEvent, { heading, quote }: Layout): string[] {
  const part = (
    title: string,
    body?: string,
    level = 3,
  ): string[] => [heading(agentPrefix(event) + title, level), ...body === undefined ? [] : [quote(body)]];
  const json = (value: unknown): string => JSON.stringify(value, null, 2) ?? "";
  switch (event.kind) {
    case "started":
      return [
        ...part(t("history.started", { at: event.at, model: modelPhrase(event), socket: event.socket })),
        ...event.parent ? part(t("history.parent", { run: event.parent })) : [],
        ...part(t("history.goal"), event.goal),
      ];
    case "offered":
      return [
        ...event.system === undefined ? [] : part(t("history.system"), event.system),
        ...event.tools.length > 0
          ? part(t("export.declared"), event.tools.map((tool) => JSON.stringify(tool)).join("\n"))
          : [],
        ...event.described ? part(t("history.note"), event.described.text) : [],
      ];
    case "briefed":
      return part(t("history.note"), Object.values(event.items).join("\n"));
    case "delegated":
      return part(t("history.task"), event.task, 2);
    case "request":
      return [];
    case "turn": {
      const { usage, reasoning, text } = event.reply;
      const tokens = usage ? tokensPhrase(usage) : t("history.noTokens");
      return [
        ...part(
          t("export.turn", { turn: event.turn, tokens, cost: dollarsPhrase(event.dollars ?? undefined) }),
          undefined,
          2,
        ),
        ...reasoning ? part(t("history.reasoning"), reasoning) : part(t("export.noReasoning")),
        ...text ? part(t("history.said"), text) : [],
      ];
    }
    case "retry":
      return part(t("export.retry"), retryPhrase(event));
    case "lost":
      return part(t("history.lost"));
    case "call":
      return part(t(`export.call.${event.by}`, { name: event.name, id: event.id }), json(event.arguments));
    case "substituted":
      return part(t("face.substituted", { name: event.name, twin: event.twin }), json(event.arguments));
    case "approval":
      return part(t(`face.approval.${event.answer}`), `${event.name} ${json(event.arguments)}`);
    case "refused":
      return part(t("export.refused", { name: event.name, denial: event.denial }), event.text);
    case "result": {
      const { name, id, ms, denial, content, shown } = event;
      const images = content.flatMap((block) =>
        block.type === "image" ? [t("export.image", { type: block.mimeType })] : []
      );
      const isShownOtherwise = shown && !textOf(shown).endsWith(textOf(content));
      return [
        ...part(
          t("export.result", { name, id, ms }) + (denial ? ` [${denial}]` : ""),
          [textOf(content), ...images].filter(Boolean).join("\n"),
        ),
        ...isShownOtherwise ? part(t("export.shown"), textOf(shown)) : [],
      ];
    }
    case "proof":
      return event.checks.flatMap((finding) =>
        part(verdictPhrase(finding), [finding.claim, ...checkLines(finding)].join("\n"))
      );
    case "steered":
      return part(t("history.steered"), event.text, 2);
    case "note":
      return part(t("history.note"), event.text);
    case "shed":
      return part(t("history.shed", { keep: event.keep }));
    case "folded":
      return part(t("face.folded"), json(event.fold), 2);
    case "ended":
      return [
        ...event.answer ? part(t("export.answer"), event.answer, 2) : [],
        ...event.reason ? part(t("history.reason"), event.reason) : [],
      ];
    case "forgotten":
      return part(t("history.forgotten"));
  }
}

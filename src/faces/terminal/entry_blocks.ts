// How each kind of entry looks.
import type { Entry, ProvenClaim, Question, RunEnd, Step } from "../../base/dialogue.ts";
import { t } from "../../base/language.ts";
import { type Block, blockOf, Part } from "./block.ts";
import { argumentsGist, resultGist } from "./gist.ts";
import { type Brush, paint } from "./paint.ts";
import { Prose } from "./prose.ts";
import { amount, duration, fit, hanging, harmlessLine, spinner, spread, wrapped } from "./rows.ts";

const LINES_IN_PART = 40;
const LINES_OF_MESSAGE = 12;
const ROWS_OF_REFUSAL = 3;

export type Tone = "plain" | "warning" | "error";

/** Text of any length. `lead` gives the two columns before a row. */
function textBlock(text: string, brush: Brush, lead: (isFirst: boolean) => string): Block {
  const lines = text.trimEnd().split(/\r?\n/);
  const parts: Part[] = [];
  for (let from = 0; from < lines.length; from += LINES_IN_PART) {
    parts.push(
      new Part((width) =>
        wrapped(lines.slice(from, from + LINES_IN_PART).join("\n"), width - 2, brush)
          .map((row, index) => lead(from + index === 0) + row)
      ),
    );
  }
  return { parts };
}

export function noticeBlock(text: string, tone: Tone): Block {
  const brush = tone === "plain" ? paint.muted : paint[tone];
  return textBlock(text, brush, (isFirst) => isFirst ? brush(tone === "plain" ? "· " : "! ") : "  ");
}

/** Never clipped: a yes is for exactly this. */
export function questionBlock({ text, kind }: Question): Block {
  return textBlock(text, paint.plain, () => (kind === "approval" ? paint.warning : paint.accent)("┃ "));
}

function personBlock(text: string, showsAll: boolean): Block {
  const lines = text.split("\n");
  const count = lines.length - LINES_OF_MESSAGE;
  const shown = showsAll || count < 2
    ? lines
    : [...lines.slice(0, LINES_OF_MESSAGE), t("session.moreLines", { count })];
  return textBlock(shown.join("\n"), paint.bold, (isFirst) => isFirst ? paint.accent("› ") : "  ");
}

function outcomeRows(step: Step, width: number, showsAll: boolean): string[] {
  const { ms, progress, result = "", detail, denial, images } = step;
  if (ms === undefined) return progress ? [paint.muted(fit(harmlessLine(progress), width))] : [];
  const text = [
    denial && `[${denial}]`,
    showsAll ? result.trim() : resultGist(result, detail).trim(),
    images.length > 0 && t("session.images", { count: images.length }),
  ]
    .filter(Boolean).join(" ");
  if (!text) return [];
  const brush = denial ? paint.warning : paint.muted;
  if (showsAll) return wrapped(text, width, brush);
  if (!denial) return [brush(fit(harmlessLine(text), width))];
  return wrapped(fit(harmlessLine(text), (width - 10) * ROWS_OF_REFUSAL), width, brush);
}

function timeTaken(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)}ms` : duration(ms);
}

function stepRows(step: Step, width: number, showsAll: boolean): string[] {
  const mark = step.ms === undefined ? spinner() : step.denial ? paint.warning("✗") : paint.success("✓");
  const agent = step.agent === undefined ? "" : paint.muted(`(${t("face.agent", { agent: step.agent })}) `);
  const detail = showsAll ? "" : harmlessLine(argumentsGist(step.detail));
  const time = step.ms === undefined ? duration(Date.now() - step.startedAt) : timeTaken(step.ms);
  const head = `${mark} ${agent}${paint.bold(harmlessLine(step.tool))} ${detail}`;
  return [
    spread(head, paint.muted(time), width),
    ...showsAll && step.detail ? hanging("  ", wrapped(step.detail, width - 2)) : [],
    ...hanging(paint.border("  └ "), outcomeRows(step, width - 4, showsAll)),
  ];
}

function claimRows({ claim, by, passed, lines }: ProvenClaim, width: number, showsAll: boolean): string[] {
  const brush = passed ? paint.success : paint.warning;
  const evidence = lines.flatMap((line) =>
    showsAll || !passed ? wrapped(line, width - 2, paint.muted) : paint.muted(fit(harmlessLine(line), width - 2))
  );
  return [
    paint.bold(brush(`${passed ? "✓" : "✗"} ${t(`proof.${passed ? "proven" : "unproven"}.${by}`)}`)),
    ...[...wrapped(claim, width - 2), ...evidence].map((row) => brush("│ ") + row),
  ];
}

function endingRows({ run, outcome, reason, turns, calls, tokens, cost }: RunEnd, width: number): string[] {
  const brush = outcome === "finished" ? paint.muted : outcome === "failed" ? paint.error : paint.warning;
  const reasonRows = reason ? hanging(brush("! "), wrapped(reason, width - 2, brush)) : [];
  if (run === undefined) return reasonRows;
  const figures = t("session.ended", {
    run,
    outcome: t(`outcome.${outcome}`),
    turns,
    calls,
    input: amount(tokens.input + tokens.cacheRead + tokens.cacheWrite),
    output: amount(tokens.output),
    cost,
  });
  return [...reasonRows, ...hanging("  ", wrapped(figures, width - 2, paint.muted))];
}

/** With `showsAll`, nothing is cut to fit a row. */
export function entryBlock(entry: Entry, showsAll: () => boolean): Block {
  switch (entry.kind) {
    case "person": {
      const [short, whole] = [personBlock(entry.text, false), personBlock(entry.text, true)];
      return {
        get parts(): Part[] {
          return (showsAll() ? whole : short).parts;
        },
      };
    }
    case "agent":
      return new Prose(entry.text);
    case "step":
      return {
        parts: [new Part((width) => stepRows(entry, width, showsAll()), entry.ms === undefined)],
        isTight: true,
      };
    case "proof":
      return blockOf((width) => entry.claims.flatMap((claim) => claimRows(claim, width, showsAll())));
    case "notice":
      return noticeBlock(entry.text, entry.tone);
    case "ending":
      return blockOf((width) => endingRows(entry, width));
  }
}

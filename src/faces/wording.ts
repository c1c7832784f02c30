// Phrases that every face uses for a run's events and cost.
import type { Bill } from "../agent/bill.ts";
import type { EventOf, RunEvent } from "../agent/events.ts";
import type { Finding } from "../agent/proof/check.ts";
import type { RunSummary } from "../agent/record.ts";
import { t } from "../base/language.ts";
import { oneLine } from "../base/text.ts";
import { outputOf } from "../mcp/outcome.ts";
import { promptTokens, type Usage } from "../providers/usage.ts";

export function modelPhrase({ provider, model }: Pick<RunSummary, "provider" | "model">): string {
  return provider === "script" ? t("face.script", { model }) : `${provider} ${model}`;
}

export function callPhrase(
  { name, arguments: args }: Pick<EventOf<"call">, "name" | "arguments">,
  limit: number,
): string {
  const given = JSON.stringify(args) ?? "{}";
  return oneLine(given === "{}" ? name : `${name} ${given}`, limit);
}

export function resultText({ content, denial }: EventOf<"result">): string {
  const images = content.flatMap((block) => block.type === "image" ? [`[${block.mimeType}]`] : []);
  return [denial && `[${denial}]`, outputOf(content), ...images].filter(Boolean).join(" ");
}

/** Whether a claim was proven, and by whose check. */
export function verdictPhrase({ by, passed }: Pick<Finding, "by" | "passed">): string {
  return t(`proof.${passed ? "proven" : "unproven"}.${by}`);
}

export function claimPhrase(finding: Pick<Finding, "claim" | "by" | "passed">, limit: number): string {
  return `${verdictPhrase(finding)}: ${oneLine(finding.claim, limit)}`;
}

/** What a check looked at and for, what it saw, and why that fell short. */
export function checkLines(finding: Finding): string[] {
  const { tool, arguments: args, contains, absent, matches, observed, problem } = finding;
  const conditions = Object.entries({ contains, absent, matches }).filter(([, text]) => text !== undefined);
  return [
    `${tool} ${JSON.stringify(args)}`,
    ...conditions.map(([kind, text]) => `${kind} ${JSON.stringify(text)}`),
    ...observed ? [t("proof.observed", { text: observed })] : [],
    ...problem ? [t(`proof.problem.${problem}`, { tool })] : [],
  ];
}

export function retryPhrase({ attempt, of, reason, waitMs }: EventOf<"retry">): string {
  return t("face.retry", { attempt, of, reason, seconds: (waitMs / 1000).toFixed(1) });
}

export function tokensPhrase(usage: Usage): string {
  const { cacheRead, cacheWrite, output } = usage;
  const key = cacheRead + cacheWrite > 0 ? "face.tokensCached" : "face.tokens";
  return t(key, { prompt: promptTokens(usage), cacheRead, cacheWrite, output });
}

/** An unknown rate is `?` and never 0. */
export function dollarsPhrase(dollars: number | undefined): string {
  return dollars === undefined ? "$?" : dollars === 0 ? "$0" : `$${dollars.toFixed(dollars < 0.001 ? 6 : 4)}`;
}

/** A run that never ended may have had a request under way. */
export function costPhrase(
  dollars: number | undefined,
  counts: Pick<RunSummary, "isFree" | "uncounted"> | RunSummary,
): string {
  const amount = dollarsPhrase(dollars);
  const isPartial = counts.uncounted > 0 || ("startedAt" in counts && !counts.outcome);
  return isPartial && !counts.isFree && dollars !== undefined ? t("face.atLeast", { amount }) : amount;
}

export function endPhrase(run: number, { summary, dollars }: Bill): string {
  const { turns, calls, usage, outcome = "open" } = summary!;
  const cost = costPhrase(dollars, summary!);
  return t("face.ended", { run, outcome: t(`outcome.${outcome}`), turns, calls, tokens: tokensPhrase(usage), cost });
}

/** Marks a sub-agent's events. */
export function agentPrefix(event: RunEvent): string {
  return "agent" in event && event.agent !== undefined ? `(${t("face.agent", { agent: event.agent })}) ` : "";
}

// What the tasks came to. A script's results have no model, turns, tokens or cost, so none can be quoted as a model's.
import { table } from "../../src/base/output.ts";
import { addUsage, NO_TOKENS, promptTokens } from "../../src/providers/usage.ts";
import type { Attempt, Figures } from "./attempt.ts";

const SCRIPTS = "Reference scripts, not a model. This shows that the tasks can be done, and measures no model.";

interface Row extends Partial<Figures> {
  task: string;
  passed: boolean;
  unmet: string[];
  outcome: string;
  reason?: string;
  /** Warrant ended the run as finished exactly if the checker passed it. */
  proofAgreed: boolean;
}

export interface Report {
  by: "script" | "model";
  note?: string;
  provider?: string;
  model?: string;
  limits?: Record<string, string | undefined>;
  tasks: Row[];
  total: { tasks: number; passed: number; proofAgreed: number; falselyFinished: number } & Partial<Figures>;
  notRun: string[];
  /** Why those were not run. */
  stopped?: string;
}

export function sumOf(attempts: Attempt[]): Figures {
  return attempts.reduce((sum: Figures, { ended }) => ({
    turns: sum.turns + ended.turns,
    usage: addUsage(sum.usage, ended.usage),
    dollars: sum.dollars === null || ended.dollars === null ? null : sum.dollars + ended.dollars,
    uncounted: sum.uncounted + ended.uncounted,
  }), { turns: 0, usage: NO_TOKENS, dollars: 0, uncounted: 0 });
}

export function reportOf(
  attempts: Map<string, Attempt>,
  { provider, limits, notRun, stopped }: Pick<Report, "provider" | "limits" | "notRun" | "stopped">,
): Report {
  const all = [...attempts.values()];
  const isModel = provider !== "script";
  const tasks = [...attempts].map(([task, attempt]): Row => {
    const { passed, unmet, ended: { outcome, reason } } = attempt;
    const proofAgreed = passed === (outcome === "finished");
    return { task, passed, unmet, outcome, reason, proofAgreed, ...isModel && sumOf([attempt]) };
  });
  const total = {
    tasks: tasks.length,
    passed: tasks.filter(({ passed }) => passed).length,
    proofAgreed: tasks.filter(({ proofAgreed }) => proofAgreed).length,
    falselyFinished: tasks.filter(({ passed, proofAgreed }) => !passed && !proofAgreed).length,
    ...isModel && sumOf(all),
  };
  const who = isModel
    ? { by: "model" as const, provider, model: all[0]?.model, limits }
    : { by: "script" as const, note: SCRIPTS };
  return { ...who, tasks, total, notRun, stopped };
}

function figureCells({ turns, usage, dollars, uncounted }: Partial<Figures>): string[] {
  if (!usage) return [];
  const cost = dollars == null ? "$?" : `${uncounted ? "at least " : ""}$${dollars.toFixed(4)}`;
  return [...[turns, promptTokens(usage), usage.cacheRead, usage.output].map(String), cost];
}

export function reportText({ by, note, provider, model = "", tasks, total, notRun, stopped }: Report): string {
  const rows = [
    ["", "checker", "Warrant", "agree", ...by === "model" ? ["turns", "tokens in", "cached", "out", "cost"] : []],
    ...tasks.map((row) => [
      ...[row.task, row.passed ? "passed" : "FAILED", row.outcome, row.proofAgreed ? "yes" : "NO"],
      ...figureCells(row),
    ]),
    ["all", `${total.passed}/${total.tasks}`, "", `${total.proofAgreed}/${total.tasks}`, ...figureCells(total)],
  ];
  const remarks = [
    ...tasks.filter(({ passed }) => !passed).map(({ task, unmet }) => `${task} lacks: ${unmet.join("; ")}`),
    ...tasks.filter(({ reason }) => reason).map(({ task, reason }) => `${task} ended: ${reason}`),
    ...stopped ? [`Not run: ${notRun.join(", ")}`, stopped] : [],
  ];
  return `\n${note ?? `Tasks worked by ${provider} ${model}`}\n\n${table(rows)}\n\n${remarks.join("\n")}`.trimEnd();
}

// Real tasks on the built-in desktop, worked by a model or by their reference scripts. See docs/reference/tasks.md.
import { parseArgs } from "node:util";
import { onStopSignal } from "../src/base/waiting.ts";
import { type Attempt, attempt } from "./tasks/attempt.ts";
import { TASKS, tasksNamed } from "./tasks/catalogue.ts";
import { modelPlayer, playReference } from "./tasks/player.ts";
import { reportOf, reportText, sumOf } from "./tasks/report.ts";

const OPTIONS = {
  provider: { type: "string", default: "script" },
  model: { type: "string" },
  only: { type: "string", multiple: true },
  "max-cost": { type: "string", default: "5" },
  "max-turns": { type: "string", default: "25" },
  "max-time": { type: "string", default: "10m" },
  deny: { type: "string" },
  events: { type: "string" },
  json: { type: "boolean" },
} as const;

async function main(signal: AbortSignal): Promise<number> {
  const { provider, model, only, json, events, ...limits } = parseArgs({ args: Deno.args, options: OPTIONS }).values;
  const { "max-cost": maxCost, ...perTask } = limits;
  const ceiling = maxCost === "none" ? Infinity : Number(maxCost.replace(/^\$/, ""));
  if (!(ceiling > 0)) throw new Error("--max-cost takes dollars, such as 2.50, or none.");
  const isScript = provider === "script";
  if (isScript && model) throw new Error("--model needs a --provider other than script.");
  const tasks = only ? tasksNamed(only.flatMap((names) => names.split(","))) : TASKS;
  const player = isScript ? playReference : await modelPlayer(provider, model);
  if (events) Deno.mkdirSync(events, { recursive: true });

  const attempts = new Map<string, Attempt>();
  let stopped: string | undefined;
  for (const task of tasks) {
    const left = ceiling - (sumOf([...attempts.values()]).dollars ?? 0);
    const flags = Object.entries({ ...perTask, ...left < Infinity && { "max-cost": left.toFixed(6) } })
      .flatMap(([name, value]) => [`--${name}`, value]);
    try {
      signal.throwIfAborted();
      if (left < 1e-6) throw new Error(`The ceiling of $${ceiling} is spent. Raise it with --max-cost.`);
      const made = await attempt(task, player, flags, signal);
      attempts.set(task.name, made);
      console.error(`${task.name}: ${made.passed ? "passed" : "failed"}`);
      const lines = made.events.map((event) => `${JSON.stringify(event)}\n`);
      if (events) Deno.writeTextFileSync(`${events}/${task.name}.jsonl`, lines.join(""));
    } catch (error) {
      stopped = `Stopped at ${task.name}. ${(signal.aborted ? signal.reason : error).message}`;
      break;
    }
  }
  const notRun = tasks.map(({ name }) => name).filter((name) => !attempts.has(name));
  const report = reportOf(attempts, { provider, limits, notRun, stopped });
  console.log(json ? JSON.stringify(report) : reportText(report));
  // A model that fails a task has been measured. A script that fails one is broken.
  return stopped || isScript && report.tasks.some(({ passed, proofAgreed }) => !passed || !proofAgreed) ? 1 : 0;
}

const stop = new AbortController();
onStopSignal(() => stop.abort(new Error("Interrupted.")));
Deno.exit(
  await main(stop.signal).catch((error) => {
    console.error(error.message);
    return 2;
  }),
);

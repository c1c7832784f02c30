// `warrant run`: one goal, printed as it goes.
import type { Compartment } from "../base/compartment.ts";
import { EXIT } from "../base/failure.ts";
import { onStopSignal } from "../base/waiting.ts";
import { askReader } from "./ask_reader.ts";
import { chooseLanguage } from "./choose_language.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { prepareRun } from "./prepare_run.ts";
import { inheritFrom } from "./resume.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  const resume = line.count("resume", 0);
  const resumed = resume === undefined
    ? undefined
    : await askReader(compartment, "conversation", resume, "keepsRights");
  const earlierGoal = resumed && inheritFrom(resumed.events, line);
  if (resumed) await chooseLanguage(line);
  const goal = line.words.join(" ").trim() || earlierGoal;
  if (!goal) throw usageError("usage.noGoal");
  await using run = await prepareRun({ goal, resumed }, line, compartment);

  // Loaded only now, so that they overlap the start of the engine.
  const { monitorRun } = await import("./monitor_run.ts");
  const { JSON_FACE, TEXT_FACE } = await import("../faces/print.ts");
  const { askYesOrNo } = await import("./person.ts");
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  const { outcome } = await monitorRun(run, {
    face: line.has("json") ? JSON_FACE : TEXT_FACE,
    ask: askYesOrNo,
    stopped: stop.signal,
    onReady: (hostsPrograms, holdsGuard) => compartment.settle(hostsPrograms, holdsGuard),
  });
  return EXIT[outcome];
}

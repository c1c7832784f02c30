// The monitor's side of a run: it alone holds the signing key, and it shows an event only once that is on disk.
import type * as z from "zod/mini";
import { Bill } from "../agent/bill.ts";
import type { EngineJob } from "../agent/engine.ts";
import { Ending, EngineEvent, LiveEvent, type RunEvent } from "../agent/events.ts";
import { agentStore, type RunSummary, toTrailEvent } from "../agent/record.ts";
import { asFailure, EXIT, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import type { MonitoredWorker } from "../base/monitored_worker.ts";
import { isOutputRead } from "../base/output.ts";
import { parseShape } from "../base/shape.ts";
import { onStopSignal } from "../base/waiting.ts";
import { JSON_FACE, TEXT_FACE } from "../faces/print.ts";
import { RunWriter } from "../trail/writer.ts";
import type { LastingFlags } from "./resume.ts";

/** How long the engine has, after Ctrl-C, to cancel its call and give back the controls. */
const WIND_UP_MS = 3000;

interface Duties {
  home: string;
  flags: LastingFlags;
  isJson: boolean;
  prepareDesktop(): Promise<void>;
}

/** Gives the exit code. */
export async function monitorRun(engine: MonitoredWorker, job: EngineJob, duties: Duties): Promise<number> {
  const face = duties.isJson ? JSON_FACE : TEXT_FACE;
  const bill = new Bill();
  let writer: RunWriter<RunSummary> | undefined;
  let hasStarted = false;
  /** Keeps live events in order with those that wait for the disk. */
  let lastShown: Promise<unknown> = Promise.resolve();
  let isStopping = false;

  function record(event: RunEvent): Promise<unknown> {
    if (!writer || hasStarted === (event.kind === "started")) {
      throw failure("compartment.notGranted", { name: event.kind });
    }
    hasStarted = true;
    if (event.kind === "started") event.flags = duties.flags;
    return lastShown = Promise.all([writer.append(toTrailEvent(event)), lastShown]).then(([receipt]) => {
      bill.add(event, receipt.at);
      face.recorded(event, receipt, bill);
      if (!isOutputRead()) engine.stop();
    });
  }

  const stopped = failure("run.stoppedByUser", {}, EXIT.interrupted);
  onStopSignal(() => {
    isStopping = true;
    engine.stop();
    setTimeout(() => engine.end(stopped), hasStarted ? WIND_UP_MS : 0);
  });

  const opening = RunWriter.open(agentStore(duties.home));
  opening.catch(() => {}); // Reported when the engine is ready, since having no model is the more useful error.
  const ending = await engine.run(job, {
    async desktop(): Promise<void> {
      writer = await opening;
      await duties.prepareDesktop();
    },
    record: (payload) => record(checked(EngineEvent, payload)),
    show(payload): void {
      const event = checked(LiveEvent, payload);
      lastShown = lastShown.then(() => face.live(event), () => {});
    },
  }).then((value) => checked(Ending, value)).catch((error): Ending => {
    if (!hasStarted) throw isStopping ? stopped : error;
    return { outcome: isStopping ? "interrupted" : "failed", reason: asFailure(error).message };
  });

  await record({ kind: "ended", ...ending });
  await writer!.close();
  return EXIT[ending.outcome];
}

function checked<T>(shape: z.ZodMiniType<T>, payload: unknown): T {
  return parseShape(shape, payload, (problem) => new Error(t("run.badEvent", { problem })));
}

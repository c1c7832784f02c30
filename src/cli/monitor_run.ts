// The monitor's side of a run: the table of all that the engine may ask for.
import type * as z from "zod/mini";
import { Bill } from "../agent/bill.ts";
import type { EngineJob } from "../agent/engine.ts";
import { Ending, EngineEvent, LiveEvent } from "../agent/events.ts";
import { readMemories } from "../agent/memory.ts";
import type { Compartment } from "../base/compartment.ts";
import { asFailure, EXIT, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import type { MonitoredWorker, RequestTable } from "../base/monitored_worker.ts";
import { isOutputRead, narrate } from "../base/output.ts";
import { parseShape } from "../base/shape.ts";
import { onStopSignal } from "../base/waiting.ts";
import { JSON_FACE, TEXT_FACE } from "../faces/print.ts";
import { openPrices } from "../providers/price_file.ts";
import type { Connections } from "./connections.ts";
import { Consent } from "./consent.ts";
import { takeDesktop } from "./driver_lock.ts";
import { Recorder } from "./recorder.ts";
import type { LastingFlags } from "./resume.ts";

/** How long the engine has, after Ctrl-C, to cancel its call and give back the controls. */
const WIND_UP_MS = 3000;

interface Duties {
  home: string;
  compartment: Compartment;
  connections: Connections;
  flags: LastingFlags;
  isJson: boolean;
}

/** Gives the exit code. */
export async function monitorRun(
  engine: MonitoredWorker,
  job: Omit<EngineJob, "prices" | "memories">,
  duties: Duties,
): Promise<number> {
  const { home, compartment, connections } = duties;
  using held = new DisposableStack();
  const prices = openPrices(home);
  const { memories, problems } = readMemories(home);
  for (const problem of problems) narrate(problem, "yellow");
  const recorder = new Recorder(home, duties.isJson ? JSON_FACE : TEXT_FACE, new Bill(prices));
  const consent = new Consent(home);
  job.resumed?.events.forEach((event) => consent.observe(event));
  const usesClaude = job.choice.name === "claude-code";
  if (usesClaude) narrate(t("claude.notice"), "yellow");
  const claude = usesClaude
    ? held.use((await import("./claude_program.ts")).claudeProgram(compartment, job.choice.model!))
    : undefined;

  let isStopping = false;
  const stopped = failure("run.stoppedByUser", {}, EXIT.interrupted);
  onStopSignal(() => {
    isStopping = true;
    engine.stop();
    setTimeout(() => engine.end(stopped), recorder.hasStarted ? WIND_UP_MS : 0);
  });

  const requests: RequestTable = {
    /** Gives who else drives it, if anyone does. A run that only looks drives nothing. */
    async desktop(): Promise<string | undefined> {
      await recorder.ready();
      await connections.prepareDesktop();
      connections.startServers();
      compartment.settle(connections.hostsPrograms || usesClaude);
      return job.rules.level === "readonly"
        ? undefined
        : held.use(takeDesktop(home, connections.identity, job.goal)).heldBy;
    },
    record(payload): Promise<unknown> {
      const event = checked(EngineEvent, payload);
      consent.observe(event);
      if (!isOutputRead()) engine.stop();
      return recorder.record(
        event.kind === "started" ? { ...event, socket: connections.identity, flags: duties.flags } : event,
      );
    },
    show: (payload) => recorder.show(checked(LiveEvent, payload)),
    approve: (payload) => recorder.caughtUp().then(() => consent.approve(payload)),
    remember: (payload) => recorder.caughtUp().then(() => consent.remember(payload)),
    ...claude?.requests,
  };
  const ending = await engine.run(
    { ...job, prices, memories: memories.map(({ text }) => text) } satisfies EngineJob,
    requests,
  )
    .then((value) => checked(Ending, value)).catch((error): Ending => {
      if (!recorder.hasStarted) throw isStopping ? stopped : error;
      return { outcome: isStopping ? "interrupted" : "failed", reason: asFailure(error).message };
    });
  await recorder.end(ending);
  return EXIT[ending.outcome];
}

function checked<T>(shape: z.ZodMiniType<T>, payload: unknown): T {
  return parseShape(shape, payload, (problem) => new Error(t("run.badEvent", { problem })));
}

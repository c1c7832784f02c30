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
import type { Confirm } from "../guard/guard.ts";
import { openPrices } from "../providers/price_file.ts";
import type { Connections } from "./connections.ts";
import { Consent } from "./consent.ts";
import { takeDesktop } from "./driver_lock.ts";
import type { NoDesktop } from "./no_desktop.ts";
import { Recorder } from "./recorder.ts";
import type { LastingFlags } from "./resume.ts";

/** How long the engine has, after Ctrl-C, to cancel its call and give back the controls. */
const WIND_UP_MS = 3000;

interface Duties {
  home: string;
  compartment: Compartment;
  connections: Connections;
  noDesktop?: NoDesktop;
  flags: LastingFlags;
  isJson: boolean;
}

/** Gives the exit code. */
export async function monitorRun(
  engine: MonitoredWorker,
  job: Omit<EngineJob, "prices" | "memories">,
  duties: Duties,
): Promise<number> {
  const { home, compartment, connections, noDesktop } = duties;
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

  const confirm: Confirm = (question, signal) => recorder.caughtUp().then(() => consent.confirm(question, signal));
  const requests: RequestTable = {
    /** Gives who else drives it, if anyone does. A run that only looks drives nothing. */
    async desktop(): Promise<string | undefined> {
      await recorder.ready();
      await Promise.all([connections.prepareDesktop(), noDesktop?.open(confirm)]);
      connections.startServers();
      compartment.settle(connections.hostsPrograms || usesClaude, noDesktop !== undefined);
      return noDesktop || job.rules.level === "readonly"
        ? undefined
        : held.use(takeDesktop(home, connections.identity, job.goal)).heldBy;
    },
    record(payload): Promise<unknown> {
      const event = checked(EngineEvent, payload);
      consent.observe(event);
      if (!isOutputRead()) engine.stop();
      return recorder.record(
        event.kind === "started"
          ? { ...event, socket: noDesktop?.settings.roots.join(", ") ?? connections.identity, flags: duties.flags }
          : event,
      );
    },
    show(payload): void {
      const event = checked(LiveEvent, payload);
      // A call that waits for a yes would otherwise scroll its own question away.
      if (event.kind !== "progress" || !consent.isConfirming) recorder.show(event);
    },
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

// The monitor's side of a run: the table of all that the engine may ask for.
import type * as z from "zod/mini";
import { Bill } from "../agent/bill.ts";
import type { EngineJob } from "../agent/engine.ts";
import { Ending, EngineEvent, LiveEvent } from "../agent/events.ts";
import { readMemories } from "../agent/memory.ts";
import { asFailure, EXIT, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import type { RequestTable } from "../base/monitored_worker.ts";
import { isOutputRead, narrate } from "../base/output.ts";
import { parseShape } from "../base/shape.ts";
import { onAbort } from "../base/waiting.ts";
import type { Face } from "../faces/print.ts";
import type { Confirm } from "../guard/guard.ts";
import { openPrices } from "../providers/price_file.ts";
import { Consent } from "./consent.ts";
import { takeDesktop } from "./driver_lock.ts";
import type { PreparedRun } from "./prepare_run.ts";
import { Recorder } from "./recorder.ts";

/** How long the engine has, after a stop, to cancel its call and give back the controls. */
const WIND_UP_MS = 3000;

/** Whoever a run is made for. */
export interface Host {
  face: Face;
  ask: Confirm;
  stopped: AbortSignal;
  /** All that the run needs has been started. */
  onReady(hostsPrograms: boolean, holdsGuard: boolean): void;
  /** What a run with an audience may also ask for. */
  requests?: { directions(): unknown; question(payload: unknown): unknown };
}

/** Throws if the run could not start, or if its end could not be recorded. */
export async function monitorRun(run: PreparedRun, host: Host): Promise<Ending> {
  const { engine, job, home, compartment, connections, noDesktop, flags } = run;
  const prices = openPrices(home);
  const { memories, problems } = readMemories(home);
  for (const problem of problems) narrate(problem, "yellow");
  await using recorder = new Recorder(home, host.face, new Bill(prices));
  using held = new DisposableStack();
  const consent = new Consent(home, host.ask);
  job.resumed?.events.forEach((event) => consent.observe(event));
  const usesClaude = job.choice.name === "claude-code";
  if (usesClaude) narrate(t("claude.notice"), "yellow");
  const claude = usesClaude
    ? held.use((await import("./claude_program.ts")).claudeProgram(compartment, job.choice.model!))
    : undefined;

  const stopped = failure("run.stoppedByUser", {}, EXIT.interrupted);
  held.use(onAbort(host.stopped, () => {
    engine.stop();
    held.adopt(setTimeout(() => engine.end(stopped), recorder.hasStarted ? WIND_UP_MS : 0), clearTimeout);
  }));

  const confirm: Confirm = (question, signal) => recorder.caughtUp().then(() => consent.confirm(question, signal));
  const requests: RequestTable = {
    /** Gives who else drives it, if anyone does. A run that only looks drives nothing. */
    async desktop(): Promise<string | undefined> {
      await recorder.ready();
      // A run may be stopped during either wait, and nobody would end what was started after that.
      if (held.disposed) return;
      await Promise.all([connections.prepareDesktop(), noDesktop?.open(confirm)]);
      if (held.disposed) return;
      connections.startServers();
      host.onReady(connections.hostsPrograms || usesClaude, noDesktop !== undefined);
      return noDesktop || job.rules.level === "readonly"
        ? undefined
        : held.use(takeDesktop(home, connections.identity, job.goal)).heldBy;
    },
    record(payload): Promise<unknown> {
      const event = checked(EngineEvent, payload);
      consent.observe(event);
      if (!job.audience && !isOutputRead()) engine.stop();
      return recorder.record(
        event.kind === "started"
          ? { ...event, socket: noDesktop?.settings.roots.join(", ") ?? connections.identity, flags }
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
    ...host.requests && {
      directions: host.requests.directions,
      question: (payload: unknown) => recorder.caughtUp().then(() => host.requests!.question(payload)),
    },
    ...claude?.requests,
  };
  const ending = await engine.run(
    { ...job, prices, memories: memories.map(({ text }) => text) } satisfies EngineJob,
    requests,
  )
    .then((value) => checked(Ending, value)).catch((error): Ending => {
      if (!recorder.hasStarted) throw host.stopped.aborted ? stopped : error;
      return { outcome: host.stopped.aborted ? "interrupted" : "failed", reason: asFailure(error).message };
    });
  await recorder.record({ kind: "ended", ...ending });
  return ending;
}

function checked<T>(shape: z.ZodMiniType<T>, payload: unknown): T {
  return parseShape(shape, payload, (problem) => new Error(t("run.badEvent", { problem })));
}

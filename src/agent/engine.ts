// The engine's Worker: opens the provider and the server that it was granted, and works one goal.
import { checkSameSettings, type DesktopSettings } from "../base/desktop_protocol.ts";
import { asFailure, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { onAbort } from "../base/waiting.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { Session } from "../mcp/session.ts";
import { openProvider } from "../providers/open.ts";
import type { ProviderChoice } from "../providers/provider.ts";
import { Calls } from "./calls.ts";
import { Desk } from "./desk.ts";
import type { Ending, RunEvent } from "./events.ts";
import { workGoal } from "./loop.ts";
import { Offer } from "./offer.ts";
import { Run } from "./run.ts";
import { Toolbox } from "./toolbox.ts";

export interface EngineJob {
  goal: string;
  choice: ProviderChoice;
  socket: string;
  /** What the run's flags ask of the desktop. */
  settings: DesktopSettings;
  maxTurns: number;
  roomWaitMs: number;
  /** The run to carry on, and the events of its whole conversation. */
  resumed?: { run: number; events: RunEvent[] };
}

serveJob(async (job: EngineJob, monitor: Monitor): Promise<Ending> => {
  const { goal, socket, settings, resumed } = job;
  const run = new Run({
    record: (event) => monitor.ask("record", event),
    show: (event) => monitor.tell("show", event),
  });
  using _stop = onAbort(monitor.stopped, () => run.stop("interrupted", t("run.stoppedByUser")));

  // The model comes first, so that no desktop is started for a run that has none.
  const provider = await openProvider(job.choice);
  if (settings.offline && provider.remoteHost) throw failure("provider.offline", { host: provider.remoteHost });
  await monitor.ask("desktop");
  const task = `warrant-${crypto.randomUUID()}`;
  const session = await Session.open(socket, { id: task, goal }, run.signal);
  if (session.settings) checkSameSettings(settings, session.settings);
  else if (settings.roots.length + settings.reads.length > 0) throw failure("desktop.cannotShare");

  for (const event of resumed?.events ?? []) run.conversation.apply(event);
  const { name, model, isFree } = provider;
  run.record({ kind: "started", goal, provider: name, model, isFree, socket, task, parent: resumed?.run });
  const toolbox = new Toolbox(session.tools, session.hidesTools);
  const offer = new Offer(run, provider, toolbox);
  if (!run.conversation.system) offer.open(goal, session.settings);

  const desk = new Desk(run, session, job.roomWaitMs);
  const ending = await workGoal(run, provider, new Calls(run, provider, toolbox, offer, desk), job.maxTurns)
    .catch((error): Ending => run.stoppedAs ?? { outcome: "failed", reason: asFailure(error).message });
  await desk.leave();
  return ending;
});

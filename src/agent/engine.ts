// The engine's Worker: opens the provider and the servers that it was granted, and works one goal.
import { checkSameSettings, type DesktopSettings, sharesFolders } from "../base/desktop_protocol.ts";
import { Failure, failure } from "../base/failure.ts";
import { KeyFilter, type KeyPrint } from "../base/key_prints.ts";
import { t } from "../base/language.ts";
import { useLightTimers } from "../base/light_timers.ts";
import { onAbort } from "../base/waiting.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { type MachineSockets, MachineTools } from "../mcp/machines.ts";
import { openOtherServers, type ServerAddress } from "../mcp/other_servers.ts";
import { Session } from "../mcp/session.ts";
import { KINDS } from "../providers/kinds.ts";
import { adapterFor } from "../providers/open.ts";
import { type PriceTable, ratesFor } from "../providers/prices.ts";
import type { Provider, ProviderChoice } from "../providers/provider.ts";
import { Crew, type Orders } from "./crew.ts";
import type { Ending, RunEvent } from "./events.ts";
import { type Ceilings, Run } from "./run.ts";

export interface EngineJob extends Orders {
  goal: string;
  choice: ProviderChoice;
  keyPrints: KeyPrint[];
  /** Empty when the run has no desktop. */
  socket: string;
  machines: MachineSockets;
  servers: ServerAddress[];
  /** What the run's flags ask of the desktop. */
  settings: DesktopSettings;
  ceilings: Ceilings;
  prices: PriceTable;
  /** The run to carry on, and the events of its whole conversation. */
  resumed?: { run: number; events: RunEvent[] };
}

useLightTimers();

serveJob(async (job: EngineJob, monitor: Monitor): Promise<Ending> => {
  const { goal, socket, resumed } = job;
  const run = new Run(
    { record: (event) => monitor.ask("record", event), show: (event) => monitor.tell("show", event) },
    job.ceilings,
    job.prices,
    new KeyFilter(job.keyPrints),
  );
  using _stop = onAbort(monitor.stopped, () => run.stop("interrupted", t("run.stoppedByUser")));

  // The model comes first, so that no desktop is started for a run that has none.
  const provider = await openProvider(job, monitor);
  const desktop = monitor.ask("desktop");
  // Deno loads most of `fetch` for the first response, and that can overlap the monitor's work.
  if (job.choice.url) new Response();
  const heldBy = await desktop as string | undefined;
  const task = `warrant-${crypto.randomUUID()}`;
  const [session, machines, others] = await Promise.all([
    job.guarded ? undefined : openDesktop(job, task, run, heldBy),
    MachineTools.open(job.machines, run.signal, (problem) => run.notice(problem)),
    openOtherServers(job.servers, run.signal, (problem) => run.notice(problem)),
  ]);

  const crew = new Crew(run, provider, session, machines, others, job, monitor);
  await crew.vetChecks();

  for (const event of resumed?.events ?? []) run.recall(event);
  run.record({
    kind: "started",
    goal,
    ...provider.profile,
    isFree: Boolean(provider.isFree),
    socket,
    task,
    parent: resumed?.run,
    parentEvents: resumed && resumed.events.length - resumed.events.findLastIndex(({ kind }) => kind === "started"),
  });
  if (session && !provider.remoteHost && job.choice.url && KINDS[job.choice.name].type === "local") {
    const builtIn = job.settings.offline ? "run.localAndOffline" : "run.localAndProxied";
    run.notice(t(session.settings ? builtIn : "run.localAndOnline"));
  }
  return run.keys.data(await crew.work(goal));
});

async function openProvider({ choice, settings, ceilings, prices }: EngineJob, monitor: Monitor): Promise<Provider> {
  const provider = await (await adapterFor(choice.name)).open(choice, monitor);
  const { model } = provider.profile;
  if (settings.offline && provider.remoteHost) throw failure("provider.offline", { host: provider.remoteHost });
  const hasPrice = provider.isFree || provider.reportsCost || ratesFor(prices, choice.name, model);
  if (ceilings.dollars !== undefined && !hasPrice) throw failure("run.noRate", { model });
  return provider;
}

async function openDesktop(
  { goal, socket, settings, rules }: EngineJob,
  task: string,
  run: Run,
  heldBy?: string,
): Promise<Session> {
  const session = await Session.open(socket, { id: task, goal }, run.signal);
  if (session.settings) checkSameSettings(settings, session.settings);
  else if (sharesFolders(settings)) throw failure("desktop.cannotShare");
  if (session.isDesktop && heldBy) throw new Failure(heldBy);
  const isNarrowed = rules.level !== "full" || rules.deny.length > 0;
  if (isNarrowed && !await session.narrow(rules.level, rules.deny)) run.notice(t("run.localLimits"));
  return session;
}

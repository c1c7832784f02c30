// The desktop's main thread: builds and proves the sandbox, starts the server, and leaves nothing behind.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import { type DesktopSettings, sharesFolders } from "../base/desktop_protocol.ts";
import { failure, unlessMissing } from "../base/failure.ts";
import { markFolder } from "../base/format.ts";
import { makePrivateFolder } from "../base/home.ts";
import { programPaths, selfArgv } from "../base/self.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { tryToOpen } from "../base/socket.ts";
import { oneLine } from "../base/text.ts";
import { onStopSignal, sleep, within } from "../base/waiting.ts";
import { proveSandbox } from "../guard/canary.ts";
import { CLOSING_INHERITED, start } from "../guard/executor.ts";
import { holdPlaceholders, removePlaceholders } from "../guard/placeholders.ts";
import { BWRAP_ENVIRONMENT, prepareEnclosure } from "./enclosure.ts";
import { fitsSocket, INSIDE, type Layout, layoutOf } from "./layout.ts";
import { Gateway } from "./network/gateway.ts";
import type { PanelSockets } from "./panel/worker.ts";
import type { ServerJob } from "./server.ts";
import { systemRequests } from "./system/keeper.ts";

const LOCK_WAIT = { ms: 30_000, stepMs: 20 };
const WIND_UP_MS = 2000;

export interface Service {
  home: string;
  settings: DesktopSettings;
  /** How long it may stay unused. Absent: until it is stopped. */
  idleMs?: number;
  onReady(): void;
}

export async function superviseDesktop(compartment: Compartment, service: Service): Promise<void> {
  const { home, settings, idleMs } = service;
  const layout = layoutOf(home);
  const { sockets } = layout;
  if (!fitsSocket(sockets.mcp)) throw failure("desktop.longPath", { path: sockets.mcp });
  markFolder(layout.stored);
  makePrivateFolder(layout.run);
  Deno.chmodSync(layout.run, 0o700);

  await using cleanUp = new AsyncDisposableStack();
  const lock = cleanUp.use(await lockUnlessAnswering(layout));
  if (!lock) throw failure("desktop.alreadyRunning", { socket: sockets.mcp });
  tidyUp(layout);
  cleanUp.defer(() => tidyUp(layout));

  const { chat, proxy: _proxy, doorbell: _doorbell, ...serversSockets } = sockets;
  const server = compartment.startWorker("desktop-server", { sockets: Object.values(serversSockets) });
  onStopSignal(() => {
    server.stop();
    setTimeout(() => server.end(failure("desktop.stuck")), WIND_UP_MS);
  });
  Deno.writeTextFileSync(layout.state, JSON.stringify(settings.roots), { mode: 0o600 });
  for (const root of settings.roots) cleanUp.use(holdPlaceholders(root));
  const enclosure = prepareEnclosure(layout, home, settings);
  const sandbox = [...compartment.program("bwrap"), ...enclosure.arguments];
  await proveSandbox({ argv: sandbox, env: BWRAP_ENVIRONMENT }, home);

  const gateway = cleanUp.use(new Gateway(home, layout));
  if (!settings.offline) gateway.open(compartment, sharesFolders(settings));

  let isReady = false;
  function ready(): void {
    isReady = true;
    service.onReady();
  }

  /** Once the desktop is up, a fault of the panel's costs only the panel. */
  function startPanel(): void {
    const own: PanelSockets = { chat, room: sockets.room, screen: sockets.screen };
    const panel = compartment.startWorker("panel", { sockets: Object.values(own).filter(Boolean) });
    panel.run(own).catch((error) => isReady ? panel.end(error) : server.end(error));
    cleanUp.defer(() => panel.end(failure("desktop.stuck")));
  }

  function boot(): void {
    const argv = [
      ...CLOSING_INHERITED,
      ...sandbox,
      ...selfArgv(INSIDE.program.slice(0, programPaths().length)),
      "steward",
    ];
    const child = start({ argv, env: BWRAP_ENVIRONMENT, stderr: "piped" });
    startPanel();
    if (settings.offline) compartment.settle();
    else compartment.settleButForWorker();
    const ended = child.output().then(({ stderr }) => {
      server.end(failure("desktop.died", { reason: oneLine(new TextDecoder().decode(stderr), 400) }));
    });
    // Ending the server closes the steward's socket. The steward then exits, and the kernel ends all the rest.
    cleanUp.defer(async () => {
      server.end(failure("desktop.stuck"));
      if (!await within(WIND_UP_MS, ended.then(() => true))) child.kill("SIGKILL");
      await ended;
    });
  }

  const job: ServerJob = { sockets, settings, idleMs, pid: Deno.pid };
  await server.run(job, {
    ...gateway.serversRequests,
    ...systemRequests(compartment, home),
    boot: once(boot),
    ready: once(ready),
    uncovered: enclosure.findUncovered,
  });
}

/**
 * Waits while another desktop holds the lock without answering, as one does while it starts or stops. Undefined when
 * one answers.
 */
export async function lockUnlessAnswering({ lock: path, sockets }: Layout): Promise<Deno.FsFile | undefined> {
  const lock = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
  for (let waited = 0; !lock.tryLockSync(true); waited += LOCK_WAIT.stepMs) {
    if (!await tryToOpen(sockets.owner)) return void lock.close();
    if (waited > LOCK_WAIT.ms) throw failure("desktop.stuck");
    await sleep(LOCK_WAIT.stepMs);
  }
  return lock;
}

/** Removes what a desktop leaves, also one that was killed. The caller holds the lock. */
export function tidyUp({ state, sockets, sharedSockets, assets }: Layout): void {
  const roots = z.array(z.string()).safeParse(jsonOrUndefined(unlessMissing(() => Deno.readTextFileSync(state)) ?? ""));
  roots.data?.forEach(removePlaceholders);
  // The sandbox may have taken away our right to list this one.
  unlessMissing(() => Deno.chmodSync(sharedSockets, 0o700));
  for (const path of [sharedSockets, ...Object.values(sockets), assets, state]) {
    unlessMissing(() => Deno.removeSync(path, { recursive: true }));
  }
}

function once(action: () => void): () => void {
  let isSpent = false;
  return () => {
    if (isSpent) throw failure("compartment.notGranted", { name: action.name });
    isSpent = true;
    action();
  };
}

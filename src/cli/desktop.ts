import type { Compartment } from "../base/compartment.ts";
import { readConfig } from "../base/config.ts";
import { checkSameSettings, settingsPhrase } from "../base/desktop_protocol.ts";
import { EXIT, failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson } from "../base/output.ts";
import { within } from "../base/waiting.ts";
import { launchDesktop } from "../desktop/launch.ts";
import { layoutOf } from "../desktop/layout.ts";
import { ANSWER_MS, askStatus, dialOwner } from "../desktop/owner.ts";
import type { Status } from "../desktop/owner_messages.ts";
import { lockUnlessAnswering, superviseDesktop, tidyUp } from "../desktop/supervisor.ts";
import { kindOf } from "../guard/roots.ts";
import { type CommandLine, type FlagName, usageError } from "./flags.ts";
import { joinRoom } from "./join.ts";
import { showNetworkLog } from "./network_log.ts";
import { settingsFrom } from "./shared_folders.ts";
import { SNAPSHOT_COMMANDS } from "./snapshots.ts";

const STARTING_FLAGS: FlagName[] = ["root", "read", "offline", "idle"];

type Action = (home: string, line: CommandLine, compartment: Compartment) => Promise<number | void> | void;

const ACTIONS = new Map<string | undefined, [Action, FlagName[]]>([
  [undefined, [serve, STARTING_FLAGS]],
  ["start", [start, STARTING_FLAGS]],
  ["stop", [stop, []]],
  ["status", [status, ["json"]]],
  ["log", [showNetworkLog, ["limit", "json"]]],
  ["join", [join, ["take"]]],
]);

export function main(line: CommandLine, compartment: Compartment): ReturnType<Action> {
  const onSnapshots = SNAPSHOT_COMMANDS.get(line.words[0]);
  if (onSnapshots) return onSnapshots(line, compartment);
  line.endsAfter(1);
  const [word] = line.words;
  const [action, flags] = ACTIONS.get(word) ?? [];
  if (!action) throw usageError("usage.unknownCommand", { word: `desktop ${word}` });
  line.allow(["desktop", ...line.words].join(" "), flags!);
  return action(homePath(), line, compartment);
}

async function serve(home: string, line: CommandLine, compartment: Compartment): Promise<void> {
  const idleSeconds = line.count("idle", 1);
  // A fault in the network's rules is told now, and not at the first connection.
  await readConfig(home);
  await superviseDesktop(compartment, {
    home,
    settings: await settingsFrom(line, home),
    idleMs: idleSeconds && idleSeconds * 1000,
    onReady: () => print(t("desktop.ready", { socket: layoutOf(home).sockets.mcp })),
  });
}

async function start(home: string, line: CommandLine, compartment: Compartment): Promise<void> {
  const settings = await settingsFrom(line, home);
  await launchDesktop(compartment, home, settings, line.count("idle", 1));
  const running = await askStatus(home, "glance");
  if (!running) throw failure("desktop.notRunning");
  checkSameSettings(settings, running);
  print(t("desktop.ready", { socket: running.socket }));
}

/** Returns only when every process of the desktop has ended, because the lock is the last thing that it lets go. */
async function stop(home: string): Promise<void> {
  const layout = layoutOf(home);
  if (!kindOf(layout.lock)) return narrate(t("desktop.notRunning"));
  let wasRunning = false;
  for (;;) {
    using lock = await lockUnlessAnswering(layout);
    if (lock) {
      tidyUp(layout);
      return narrate(t(wasRunning ? "desktop.stopped" : "desktop.notRunning"));
    }
    wasRunning = true;
    const channel = await dialOwner(home);
    await channel?.send({ op: "stop" });
    if (channel && !await within(ANSWER_MS, channel.receive(() => {}).then(() => true))) throw failure("desktop.stuck");
  }
}

async function status(home: string, line: CommandLine): Promise<number> {
  const running = await askStatus(home, "status");
  if (line.has("json")) printJson({ running: Boolean(running), ...running });
  else print(running ? describe(running) : t("desktop.notRunning"));
  return running ? EXIT.finished : EXIT.failed;
}

async function join(home: string, line: CommandLine, compartment: Compartment): Promise<void> {
  const channel = await dialOwner(home);
  if (!channel) throw failure("desktop.notRunning");
  compartment.settle();
  await joinRoom(channel, line.has("take"));
}

function describe(status: Status): string {
  const { pid, socket, startedAt, clients, viewers, windows, idleSeconds } = status;
  return t("desktop.status", {
    ...{ pid, socket, startedAt, clients, viewers, windows },
    panel: status.panel ?? t("desktop.noPanel"),
    chat: t(!status.chatSocket ? "desktop.chat.longPath" : status.chatting ? "desktop.chat.on" : "desktop.chat.off"),
    flags: settingsPhrase(status),
    controller: t(`controls.${status.controller}`),
    stops: idleSeconds ? t("desktop.stopsWhenIdle", { seconds: idleSeconds }) : t("desktop.stopsWhenTold"),
  });
}

// `warrant serve`: finds the desktop's chat socket, and is the monitor of the Worker that speaks on it.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import { checkSameSettings } from "../base/desktop_protocol.ts";
import { builtInSocket, homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { onAbort, onStopSignal, sleep, within } from "../base/waiting.ts";
import { askStatus } from "../desktop/owner.ts";
import type { ChatJob } from "../faces/chat/link.ts";
import { openDialogue } from "./dialogue/open.ts";
import { panelAddress } from "./dialogue/panel_address.ts";
import type { CommandLine } from "./flags.ts";
import { termsFrom } from "./prepare_run.ts";
import { ChatLock } from "./serving/chat_lock.ts";
import { chatSocketBeside, findRoom } from "./serving/room.ts";
import { checkDesktopFlags, settingsFrom } from "./shared_folders.ts";

/** How long the Worker has to stop a run and tell the room. */
const FAREWELL_MS = 8000;
const PANEL_WAIT = { ms: 30_000, stepMs: 100 };
const Report = z.object({ text: z.string(), style: z.enum(["dim", "yellow"]) });

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  termsFrom(line); // A wrong flag is refused before any wait for a desktop.
  const home = homePath();
  const settings = await settingsFrom(line, home);
  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  const room = await findRoom(line, compartment, home, stop.signal);
  if (!room) return;
  const preface = room.hasNoDesktop
    ? await (await import("./serving/guarded_tools.ts")).fixGuardedTools(line, compartment, home)
    : undefined;
  checkDesktopFlags(line, !room.hasNoDesktop);
  // Runs must drive the desktop whose room is watching, whatever else appears and wherever a resumed one ran.
  if (room.mcpSocket) line.fallBackTo("sock", [room.mcpSocket]);
  using lock = new ChatLock(home, room.chatSocket);
  await using dialogue = await openDialogue(line, compartment, "room");
  if (line.has("mode")) narrate(t("serve.ignoresMode"), "yellow");
  if (preface) narrate(preface, "yellow");
  if (room.needsStart) {
    narrate(t("desktop.starting"), "dim");
    await (await import("../desktop/launch.ts")).launchDesktop(compartment, home, settings);
  }
  const running = room.mcpSocket === builtInSocket(home) && await askStatus(home, "glance");
  if (running) checkSameSettings(settings, running);

  const isBuiltIn = room.chatSocket === chatSocketBeside(builtInSocket(home));
  const link = compartment.startWorker("chat-link", { socket: [room.chatSocket] });
  const job: ChatJob = { socket: room.chatSocket, preface };
  const linking = link.run(job, {
    ...dialogue.requests,
    claim: () => lock.claim(),
    linked: () => isBuiltIn ? printPanelAddress(home) : undefined,
    report(payload): void {
      const { text, style } = Report.parse(payload);
      narrate(oneLine(text, 600), style);
    },
  });
  const stopped = Promise.withResolvers<void>();
  using _stopping = onAbort(stop.signal, stopped.resolve);
  await Promise.race([linking, stopped.promise]);
  link.stop();
  await within(FAREWELL_MS, linking);
}

/** A desktop that is starting opens its chat socket before its owner's. */
async function printPanelAddress(home: string): Promise<void> {
  for (const deadline = Date.now() + PANEL_WAIT.ms; Date.now() < deadline; await sleep(PANEL_WAIT.stepMs)) {
    const address = await panelAddress(home);
    if (!address) continue;
    narrate(t("serve.panel"));
    return print(address);
  }
}

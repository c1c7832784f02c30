// Checks that need the controls. Each leaves the desktop as it found it.
import * as z from "zod/mini";
import { sleep } from "../../base/waiting.ts";
import { attempt, type Check, type CheckId, expect } from "./check.ts";
import type { Probe } from "./probe.ts";

export const DRIVING_CHECKS: CheckId[] = ["windowEvent", "progress", "progressText", "cancel"];

const WINDOW_MS = 12_000;
const PAINT_MS = 400;
const POLL = { tries: 50, ms: 200 };
const Ran = z.object({ stdout: z.string() });
const Windows = z.nullable(z.array(z.object({ id: z.string(), title: z.string() })));

export async function checkScreen(probe: Probe): Promise<Check[]> {
  const title = `warrant-doctor-${crypto.randomUUID().slice(0, 8)}`;
  const ours = async (): Promise<{ id: string } | undefined> =>
    (await probe.value("list_windows", {}, Windows))?.find((window) => window.title === title);
  const heard = probe.listenFor("windows");
  const event = await attempt("windowEvent", async () => {
    await probe.value("launch_app", { command: `xterm -T ${title} -e sleep 30` }, z.unknown());
    expect(await heard(WINDOW_MS), []);
  });
  const window = await ours().catch(() => undefined);
  if (window) await sleep(PAINT_MS);
  const capture = await probe.checkCapture(window !== undefined);
  if (window) await probe.call("close_window", { id: window.id });
  return [capture, event];
}

export async function checkCommands(probe: Probe): Promise<Check[]> {
  const word = `doctor-${crypto.randomUUID().slice(0, 8)}`;
  const reports: string[] = [];
  // Printed in two halves, so that a report which only echoes the command does not pass.
  const command = `printf '%s%s\\n' ${word} -output; sleep 3`;
  await probe.call("run_command", { command }, { onProgress: (message) => reports.push(message) });
  return [
    await attempt("progress", () => expect(reports.length > 0, reports)),
    await attempt("progressText", () => expect(reports.some((report) => report.includes(`${word}-output`)), reports)),
    await attempt("cancel", () => checkCancel(probe, `/tmp/${word}`)),
  ];
}

/** That our own wait ends proves nothing, so the process is seen alive and then seen gone. */
async function checkCancel(probe: Probe, pidFile: string): Promise<void> {
  const look =
    `if [ ! -s ${pidFile} ]; then echo unborn; elif grep -qs 'State:.*[RSD] ' /proc/$(cat ${pidFile})/status; then echo alive; else echo gone; fi`;
  async function becomes(wanted: string): Promise<void> {
    let seen = "";
    for (let tries = 0; tries < POLL.tries && seen !== wanted; tries++) {
      if (tries > 0) await sleep(POLL.ms, probe.stopped);
      seen = (await probe.value("run_command", { command: look }, Ran)).stdout.trim();
    }
    expect(seen === wanted, seen);
  }
  const cancel = new AbortController();
  const command = `sh -c 'echo $$ > ${pidFile}; exec sleep 30'`;
  const running = probe.call("run_command", { command, timeout_ms: 40_000 }, { signal: cancel.signal });
  try {
    await becomes("alive").finally(() => cancel.abort());
    await running;
    await becomes("gone");
  } finally {
    await probe.call("run_command", { command: `rm -f ${pidFile}` });
  }
}

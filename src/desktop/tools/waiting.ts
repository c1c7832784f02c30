import * as z from "zod";
import { sleep } from "../../base/waiting.ts";
import type { Programs } from "../programs.ts";
import { type DesktopTool, READS, timeout, tool, ToolError } from "../tool.ts";
import { matching } from "../x/windows.ts";

const LONGEST_WAIT_MS = 60_000;
const TICK_MS = 10;
/** No event tells of processor use, so a busy sandbox is measured again, over at least this long. */
const CPU_SPELL_MS = 250;

/** Processor time used by the sandbox's programs, which are all that its /proc shows. */
async function cpuMs(programs: Programs, signal: AbortSignal): Promise<number> {
  const stats = await programs.output("cat /proc/[0-9]*/stat 2>/dev/null; true", { signal });
  const ticks = stats.trim().split("\n").flatMap((line) =>
    line.slice(line.lastIndexOf(") ") + 2).split(" ").slice(11, 15)
  );
  return TICK_MS * ticks.reduce((sum, count) => sum + (Number(count) || 0), 0);
}

export const WAITING_TOOLS: DesktopTool[] = [
  tool({
    name: "wait",
    nature: READS,
    description: "Pauses for a fixed time, a minute at most.",
    input: { ms: z.int().min(0) },
    async run({ ms }, { signal }): Promise<object> {
      const waited = Math.min(ms, LONGEST_WAIT_MS);
      await sleep(waited, signal);
      return { waited_ms: waited };
    },
  }),
  tool({
    name: "wait_for_window",
    nature: READS,
    description: "Waits until a window appears whose title or class holds some text, or with gone until none does.",
    input: { match: z.string(), gone: z.boolean().optional(), timeout_ms: timeout(15_000) },
    async run({ match, gone, timeout_ms }, { desktop: { windows }, signal }): Promise<object> {
      const found = await windows.changed.until(
        async () => {
          const open = await windows.list();
          const window = open.find(matching(match));
          return gone ? !window && { gone: true, windows: open } : window;
        },
        timeout_ms,
        signal,
      );
      if (found) return found;
      const error = `${gone ? "A window still matched after" : "No window matched within"} ${timeout_ms} ms.`;
      throw new ToolError({ error, windows: await windows.list() });
    },
  }),
  tool({
    name: "wait_for_idle",
    nature: READS,
    description: "Waits until the screen stops changing and programs have finished loading.",
    input: {
      timeout_ms: timeout(15_000),
      quiet_ms: timeout(1200),
      max_cpu: z.int().min(0).default(40).describe("Percent of one core"),
      ignore_cpu: z.boolean().optional(),
    },
    async run(
      { timeout_ms, quiet_ms, max_cpu, ignore_cpu },
      { desktop: { screen, programs }, signal },
    ): Promise<object> {
      const started = performance.now();
      const waited = (): number => Math.round(performance.now() - started);
      for (let quiet = quiet_ms;; quiet = Math.max(quiet_ms, CPU_SPELL_MS)) {
        const before = { at: waited(), used: ignore_cpu ? 0 : await cpuMs(programs, signal) };
        if (!await screen.settles(quiet, timeout_ms - waited(), signal)) return { idle: false, waited_ms: waited() };
        const percent = ignore_cpu ? 0 : 100 * (await cpuMs(programs, signal) - before.used) / (waited() - before.at);
        if (percent <= max_cpu) return { idle: true, waited_ms: waited() };
      }
    },
  }),
];

// Times a scene's calls through the socket of a fresh built-in desktop.
import { BuiltIn } from "../built_in.ts";
import { median, scratchFolder } from "../measure.ts";
import type { Row, Scene, Sizes, Times } from "./row.ts";

const RUNS = { counted: 5, withinMs: 300, slowMs: 1000 };

/** The median after one call that is not counted. A slow tool gets fewer, and the slowest only that one. */
async function timeOf({ call }: BuiltIn, [label, args, before]: Row): Promise<number> {
  async function once(): Promise<number> {
    await before?.();
    const given = typeof args === "function" ? await args() : args;
    const started = performance.now();
    await call(label.split(",")[0]!, given);
    return performance.now() - started;
  }
  const first = await once();
  if (first > RUNS.slowMs) return first;
  const times: number[] = [];
  for (const end = performance.now() + RUNS.withinMs; times.length < RUNS.counted && performance.now() < end;) {
    times.push(await once());
  }
  return median(times);
}

export async function sceneTimes(scene: Scene, sizes: Sizes): Promise<Times> {
  using scratch = scratchFolder();
  await using desktop = await BuiltIn.start(scratch.path);
  await desktop.call("request_control");
  const times: Times = new Map();
  for (const row of await scene(desktop, sizes)) times.set(row[0], await timeOf(desktop, row));
  return times;
}

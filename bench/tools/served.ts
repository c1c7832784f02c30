// Times a scene's calls through the socket of a fresh built-in desktop.
import { BuiltIn } from "../built_in.ts";
import { median, scratchFolder } from "../measure.ts";
import type { Row, Scene, Sizes, Times } from "./row.ts";

const RUNS = { most: 5, withinMs: 300 };

/** The median after one call that is not counted. A slow tool gets fewer, down to that one. */
async function timeOf({ call }: BuiltIn, [label, args, before]: Row): Promise<number> {
  const times: number[] = [];
  for (const end = performance.now() + RUNS.withinMs; times.length <= RUNS.most && performance.now() < end;) {
    await before?.();
    const given = typeof args === "function" ? await args() : args;
    const started = performance.now();
    await call(label.split(",")[0]!, given);
    times.push(performance.now() - started);
  }
  return median(times.length > 1 ? times.slice(1) : times);
}

export async function sceneTimes(scene: Scene, sizes: Sizes): Promise<Times> {
  using scratch = scratchFolder();
  await using desktop = await BuiltIn.start(scratch.path);
  await desktop.call("request_control");
  const times: Times = new Map();
  for (const row of await scene(desktop, sizes)) times.set(row[0], await timeOf(desktop, row));
  return times;
}

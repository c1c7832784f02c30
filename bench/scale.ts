// Every command, and the tools of `warrant mcp` and of a hub, in a small home and in a large one.
import { report, scratchFolder } from "./measure.ts";
import { commands } from "./scale/commands.ts";
import { faceTimes } from "./scale/faces.ts";
import { fill, LARGE, SMALL } from "./scale/inputs.ts";
import { pairedTimes } from "./scale/paired.ts";
import { servedTimes } from "./scale/served.ts";
import { World } from "./scale/world.ts";

using scratch = scratchFolder();
await using small = new World(`${scratch.path}/small`);
await using large = new World(`${scratch.path}/large`);
const [smallRuns, largeRuns] = [await fill(small, SMALL), await fill(large, LARGE)];
const [inSmall, inLarge] = [commands(small, smallRuns, SMALL), commands(large, largeRuns, LARGE)];
report("The homes", [
  ["", ...Object.keys(SMALL)],
  ["small", ...Object.values(SMALL)],
  ["large", ...Object.values(LARGE)],
]);

const rows: (string | number)[][] = [];
for (const name of Object.keys(inSmall)) {
  const [few, many] = [await small.measure(inSmall[name]!), await large.measure(inLarge[name]!)];
  rows.push([name, few.ms, many.ms, few.cpuMs, many.cpuMs, many.peakMb]);
}
report("Whole commands, in ms", [["", "small", "large", "CPU, small", "CPU, large", "peak MB, large"], ...rows]);

const lasting = { "`warrant mcp`": servedTimes, "The faces": faceTimes, "A hub and a paired machine": pairedTimes };
for (const [title, times] of Object.entries(lasting)) {
  const [few, many] = [await times(small, smallRuns), await times(large, largeRuns)];
  report(`${title}, in ms`, [["", "small", "large"], ...Object.keys(few).map((row) => [row, few[row]!, many[row]!])]);
}

const { ms, peakMb, stdout } = await large.run({ args: ["audit", "--json"] });
const verdict = JSON.parse(new TextDecoder().decode(stdout));
const events = verdict.events + verdict.journal.events + verdict.ledgers.events;
report("`audit` of the large home", [
  ["events", "ms", "events a second", "peak MB"],
  [events, ms, Math.round(events / ms * 1000), peakMb],
]);

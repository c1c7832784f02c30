// Every tool of the built-in desktop and of the agent itself, on a small input and on a large one.
import * as OWN from "../src/agent/own_tools.ts";
import { TOOLS } from "../src/desktop/tools/catalogue.ts";
import { report } from "./measure.ts";
import { ownTimes } from "./tools/own.ts";
import { LARGE, type Sizes, SMALL, type Times } from "./tools/row.ts";
import { SCENES } from "./tools/scenes.ts";
import { sceneTimes } from "./tools/served.ts";

/** Gives the names of the tools that were timed. */
async function compare(title: string, timesAt: (sizes: Sizes) => Promise<Times>): Promise<string[]> {
  const [small, large] = [await timesAt(SMALL), await timesAt(LARGE)];
  report(`${title}, in ms`, [["", "small", "large"], ...[...small].map(([row, ms]) => [row, ms, large.get(row)!])]);
  return [...small.keys()].map((label) => label.split(",")[0]!);
}

function checkCovered(catalogue: Iterable<{ name: string }>, timed: string[]): void {
  const missing = [...catalogue].map(({ name }) => name).filter((name) => !timed.includes(name));
  if (missing.length > 0) throw new Error(`These tools have no row in bench/tools/: ${missing.join(", ")}`);
}

report("The inputs", [
  ["", "small", "large"],
  ...Object.entries(SMALL).map(([of, n]) => [of, n, LARGE[of as keyof Sizes]]),
]);
const timed: string[] = [];
for (const scene of SCENES) {
  timed.push(...await compare(`The desktop: ${scene.name}`, (sizes) => sceneTimes(scene, sizes)));
}
checkCovered(TOOLS.values(), timed);
checkCovered(Object.values(OWN), await compare("The agent's own", ownTimes));

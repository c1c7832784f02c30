// Warrant beside other agent runtimes, on the same scripted work. The mocks answer at once, so what is left is the
// runtime's own cost.
import { median, report, scratchFolder, WARRANT } from "./measure.ts";
import { benchCatalogue } from "./peers/catalogue.ts";
import { type Trial, trial } from "./peers/trial.ts";

const ROUNDS = 7;
const TURNS = 20;
const FIGURES: Record<string, (trial: Trial) => number> = {
  "start to first request, ms": ({ firstRequestMs }) => firstRequestMs,
  "overhead a turn, ms": ({ turnMs }) => turnMs,
  [`${TURNS} turns, ms`]: ({ wallMs }) => wallMs,
  "peak memory, MiB": ({ peakMiB }) => peakMiB,
  "first request, bytes": ({ requests }) => requests[0]!.length,
};

using scratch = scratchFolder();
const catalogue = benchCatalogue(121);
const programs = Object.entries<string>({ warrant: WARRANT, ...JSON.parse(Deno.env.get("PEERS")!) });
const trials = programs.map((): Trial[] => []);
// Interleaved and rotated, so that nobody always follows the same neighbour. Round 0 warms up.
for (let round = 0; round <= ROUNDS; round++) {
  for (const index of programs.keys().map((turn) => (turn + round) % programs.length)) {
    const [name, program] = programs[index]!;
    const result = await trial(name, program, `${scratch.path}/${name}`, catalogue, TURNS);
    if (round > 0) trials[index]!.push(result);
  }
}

report(`Medians of ${ROUNDS}, with ${catalogue.tools.length} tools`, [
  ["", ...programs.map(([name]) => name), "warrant / best peer"],
  ...Object.entries(FIGURES).map(([label, read]) => {
    const [ours, ...theirs] = trials.map((own) => median(own.map(read)));
    return [label, ours!, ...theirs, ours! / Math.min(...theirs)];
  }),
]);

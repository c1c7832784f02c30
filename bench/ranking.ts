// How often a right tool is among the first twelve. The goals and their labels are model-labelled, and were written
// without sight of the ranking. They measure it only for as long as nobody tunes it to them.
// The words for zoom, batches, jobs and marks were added after a look at the misses of applications.tsv.
import { Ranking } from "../src/agent/ranking.ts";
import { TOOLS } from "../src/desktop/tools/catalogue.ts";
import { ListedTool, type Tool, toTool } from "../src/mcp/catalogue.ts";
import { report } from "./measure.ts";

const PLACES = 12;
const LANGUAGES = ["en", "es", "pt"];

function rowsOf(path: string): string[][] {
  return Deno.readTextFileSync(path).trim().split("\n").map((line) => line.split("\t"));
}

/** A row of `goalsPath` is a language, the right tools separated by commas, and a goal. */
function scores(name: string, tools: Tool[], goalsPath: string): (string | number)[] {
  const ranking = new Ranking(tools.filter((tool) => tool.name !== "tool_search"));
  const goals = rowsOf(goalsPath);
  const isHit = ([, right, goal]: string[]): boolean =>
    ranking.rank(goal!).slice(0, PLACES).some((tool) => right!.split(",").includes(tool.name));
  const percent = (some: string[][]): number => Math.round(100 * some.filter(isHit).length / some.length);
  return [
    name,
    tools.length,
    goals.length,
    percent(goals),
    ...LANGUAGES.map((code) => percent(goals.filter(([language]) => language === code))),
  ];
}

const here = `${import.meta.dirname}/ranking`;
const listed = (tools: unknown[]): Tool[] => tools.map((tool) => toTool(ListedTool.parse(tool)));
const builtIn = listed([...TOOLS.values()].map(({ listing }) => listing));
const [catalogue, goals] = [Deno.env.get("BENCH_CATALOGUE"), Deno.env.get("BENCH_GOALS")];
report(`Goals with a right tool in the first ${PLACES}, %`, [
  ["", "tools", "goals", "all", ...LANGUAGES],
  scores("built-in desktop", builtIn, `${here}/desktop.tsv`),
  scores("its applications", builtIn, `${here}/applications.tsv`),
  scores(
    "office servers",
    rowsOf(`${here}/office.tools.tsv`).map(([name, description]) => toTool({ name: name!, description })),
    `${here}/office.tsv`,
  ),
  ...catalogue && goals ? [scores("given", listed(JSON.parse(Deno.readTextFileSync(catalogue)).tools), goals)] : [],
]);

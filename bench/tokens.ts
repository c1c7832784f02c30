// What Warrant's requests cost by Anthropic's cache rules, at four characters a token.
import { listPrices } from "../src/providers/price_file.ts";
import { priceOf } from "../src/providers/prices.ts";
import { type Block, blocksOf, PromptCache } from "./prompt_cache.ts";
import { report, scratchFolder, WARRANT } from "./measure.ts";
import { benchCatalogue } from "./peers/catalogue.ts";
import { trial } from "./peers/trial.ts";

const TURNS = 20;
const GOALS_MEASURED = 45;

using scratch = scratchFolder();
const catalogue = benchCatalogue(121);
const requestsFor = async (goal: string, turns: number): Promise<Block[][]> =>
  (await trial("warrant", WARRANT, scratch.path, catalogue, turns, goal)).requests.map(blocksOf);
const lengthOf = (blocks: Block[]): number =>
  blocks.reduce((sum, { text }) => sum + new TextEncoder().encode(text).length, 0);

const goalsFile = Deno.env.get("BENCH_GOALS") || `${import.meta.dirname}/ranking/desktop.tsv`;
const goals = Deno.readTextFileSync(goalsFile).trim().split("\n").map((line) => line.split("\t")[2]!);
const firsts: Block[][] = [];
for (const goal of goals.filter((_, index) => index % Math.ceil(goals.length / GOALS_MEASURED) === 0)) {
  firsts.push((await requestsFor(goal, 0))[0]!);
}
const cache = new PromptCache();
const shares = firsts.map((blocks) => cache.send(blocks)).slice(1).map(({ cacheRead, cacheWrite, input }) =>
  cacheRead / (cacheRead + cacheWrite + input)
);

report(`First requests for ${firsts.length} goals, with ${catalogue.tools.length} tools`, [
  ["largest, bytes", Math.max(...firsts.map(lengthOf))],
  ["least share that another goal's cache serves, %", 100 * Math.min(...shares)],
]);

const requests = await requestsFor("what windows are open?", TURNS);
function cents(model: string, mark: (block: Block) => Block): number {
  const cache = new PromptCache();
  return 100 * requests.reduce((sum, blocks) => sum + priceOf(listPrices()[model]!, cache.send(blocks.map(mark))), 0);
}

report(`The prompts of a ${TURNS}-turn run, in US cents`, [
  ["", "as sent", "caching only tools and system", "ratio"],
  ...["claude-sonnet-5-6", "claude-sonnet-5"].map((model) => {
    const [ours, baseline] = [
      cents(model, (block) => block),
      cents(model, (block) => ({ ...block, isMarked: block.isMarked && !block.isMessage })),
    ];
    return [model, ours, baseline, ours / baseline];
  }),
]);

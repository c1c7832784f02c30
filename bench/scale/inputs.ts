// What a home holds before it is measured. The stores repeat what real commands recorded.
import { agentStore } from "../../src/agent/record.ts";
import { journalStore, PAGE_REQUESTS } from "../../src/guard/journal_store.ts";
import { ledgerStore } from "../../src/ledger/listing.ts";
import { findProject } from "../../src/ledger/project.ts";
import { output } from "../measure.ts";
import { addRuns, type Event, latestEvents } from "./stores.ts";
import type { World } from "./world.ts";

export const SMALL = { runs: 10, turns: 10, tools: 121, skills: 5, resultBytes: 50_000, requests: 128, memories: 5 };
export type Sizes = typeof SMALL;
export const LARGE: Sizes = {
  ...{ runs: 10_000, turns: 1000, tools: 1000, skills: 500 },
  ...{ resultBytes: 50_000_000, requests: 1_000_000, memories: 500 },
};

export const GOAL = "what windows are open?";
export const TASK = {
  summary: "Tidy",
  task_kind: "refactor",
  criteria: [{ id: "tests", text: "it passes", check: { argv: ["true"] } }],
};

export const CHECKPOINT = { run_checks: ["tests"], evidence: [{ kind: "file", path: "package-lock.json" }] };

/** The numbers of the runs that are read. */
export interface Runs {
  usual: string;
  /** One goal that took `turns` turns. */
  long: string;
  /** The last of `turns` goals in one conversation. */
  chain: string;
  bulky: string;
}

export async function fill(world: World, sizes: Sizes): Promise<Runs> {
  const runs = await fillTrail(world, sizes);
  await fillJournal(world, sizes);
  await fillLedger(world, sizes);
  const installed = `${world.project}/node_modules/left-pad`;
  const files = {
    [`${installed}/package.json`]: JSON.stringify({ name: "left-pad", version: "1.3.0" }),
    [`${installed}/README.md`]: "# left-pad\n\n## Padding\n\n`leftPad(text, length)` adds padding on the left.\n",
    [`${world.project}/package-lock.json`]: JSON.stringify(
      { lockfileVersion: 3, packages: { "node_modules/left-pad": { version: "1.3.0" } } },
    ),
    [`${world.folder}/.sentineldesk/memory/printer.md`]: "The printer is upstairs.\n",
  };
  for (let n = 0; n < sizes.skills; n++) {
    const head = `name: chore-${n}\ndescription: How chore ${n} is done here. Use it when asked about that chore.`;
    files[`${world.home}/skills/chore-${n}/SKILL.md`] = `---\n${head}\n---\n${"Do the next step.\n".repeat(200)}`;
  }
  for (let n = 0; n < sizes.memories; n++) files[`${world.home}/memory/fact-${n}.md`] = `Room ${n} has a printer.\n`;
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(path.replace(/\/[^/]*$/, ""), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(path, text);
  }
  return runs;
}

async function fillTrail(world: World, { runs, turns, resultBytes }: Sizes): Promise<Runs> {
  const store = agentStore(world.home);
  const run = async (load: object, ...flags: string[]): Promise<Event[]> => {
    await world.run({ args: ["run", GOAL, ...world.runFlags, ...flags], load });
    return await latestEvents(store);
  };
  await run({ turns });
  await run({ resultBytes });
  const usual = await run({ turns: 5 });
  const [started, ...rest] = await run({ turns: 0 }, "--resume", "3");
  const chain = await addRuns(store, turns - 1, (run) => [
    { kind: "started", data: { ...started!.data as object, parent: run - 1, parentEvents: rest.length + 1 } },
    ...rest,
  ]);
  return { long: "1", bulky: "2", chain: String(chain), usual: String(await addRuns(store, runs, () => usual)) };
}

async function fillJournal(world: World, { requests }: Sizes): Promise<void> {
  const store = journalStore(world.home);
  await world.run({ args: ["exec", "--allow", "curated", "--", "ls"] });
  const [request, end] = await latestEvents(store);
  const page = Array.from(
    { length: PAGE_REQUESTS },
    (_, n) => [request!, { kind: "end", data: { ...end!.data as object, request: 2 * n + 1 } }],
  ).flat();
  await addRuns(store, Math.ceil(requests / PAGE_REQUESTS), () => page);
}

async function fillLedger(world: World, { runs }: Sizes): Promise<void> {
  await output(["git", "init", "-q", world.project], world.folder);
  const store = ledgerStore(await findProject(world.project, world.home));
  await world.run({ args: ["assess"], input: TASK });
  await world.run({ args: ["checkpoint"], input: { run_checks: ["tests"] } });
  const events = (await latestEvents(store)).slice(0, 2);
  await addRuns(store, runs, () => events);
}

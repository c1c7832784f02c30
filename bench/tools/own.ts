// The tools that the agent answers itself, by the times that its trail records, beside a desktop that answers at once.
import { agentStore } from "../../src/agent/record.ts";
import { type Arguments, PROSE } from "../built_in.ts";
import { median } from "../measure.ts";
import { benchCatalogue } from "../peers/catalogue.ts";
import { MARKER, serveMcp } from "../peers/mock_desktop.ts";
import { latestEvents } from "../scale/stores.ts";
import type { Sizes, Times } from "./row.ts";

// The tests' helpers have no types, and a name that is put together keeps them from the type check.
const [{ Scratch }, { Screen }] = await Promise.all(
  ["scratch", "screen"].map((name) => import(`../../test/support/${name}.ts`)),
);

const RUNS = 3;
/** Just under the limit of a skill's file. */
const MAX_SKILL = 1_000_000;

/** Each is the first call of a run, so it pays for whatever is made on first use. */
function callsOf({ checks }: Sizes, run: number): Record<string, Arguments> {
  const check = { claim: "A window is open", tool: "list_windows", contains: MARKER };
  return {
    tool_search: { query: "restart the printer" },
    call_tool: { name: "list_windows" },
    skill_read: { name: "chore-0" },
    remember: { fact: `The key is on hook ${run}.` },
    delegate: { task: "Restart the printer" },
    finish: { answer: "Done.", checks: Array(checks).fill(check) },
    ask_human: { question: "Which wall?" },
  };
}

export async function ownTimes(sizes: Sizes): Promise<Times> {
  await using scratch = new Scratch();
  for (let n = 0; n < sizes.skills; n++) {
    const body = "".padEnd(n === 0 ? Math.min(sizes.bytes, MAX_SKILL) : 3000, `${PROSE}\n`);
    scratch.file(`user/.warrant/skills/chore-${n}/SKILL.md`, `---\ndescription: How chore ${n} is done.\n---\n${body}`);
  }
  for (let n = 0; n < sizes.memories; n++) scratch.file(`user/.warrant/memory/${n}.md`, `Room ${n} has a printer.\n`);
  using desktop = Deno.listen({ transport: "unix", path: `${scratch.dir}/desktop.sock` });
  (async () => {
    for await (const { readable, writable } of desktop) {
      serveMcp(readable, writable, benchCatalogue(sizes.tools)).catch(() => {});
    }
  })();

  /** Only the terminal with no desktop has this tool. It holds a question back until half a second after a key. */
  async function answerInTerminal(flags: string[]): Promise<void> {
    await using screen = await Screen.open(scratch, [...flags, "--no-desktop", "--root", scratch.folder("project")]);
    screen.onOutput = (text: string): void => {
      if (!text.includes("Your answer")) return;
      screen.onOutput = (): void => {};
      screen.send("north");
    };
    await screen.send("paint");
    await screen.shows(/Run \d+ finished/);
  }

  async function timeOf(name: string, args: Arguments): Promise<number> {
    const flags = scratch.script([{ name, arguments: args }], "Done.", "Done.");
    if (name === "ask_human") await answerInTerminal(flags);
    else await scratch.warrant(["run", "Remember the key", "--sock", desktop.addr.path, ...flags]);
    const results = (await latestEvents(agentStore(scratch.home))).filter(({ kind }) => kind === "result")
      .map(({ data }) => data as { by: string; name: string; ms: number; denial?: string });
    const result = results.find((result) =>
      result.by === "model" && result.name === (name === "call_tool" ? args.name : name)
    );
    if (!result || result.denial) throw new Error(`${name}: ${JSON.stringify(results)}`);
    return result.ms;
  }

  const times: Times = new Map();
  for (const name of Object.keys(callsOf(sizes, 0))) {
    const samples: number[] = [];
    for (let run = 0; run < RUNS; run++) samples.push(await timeOf(name, callsOf(sizes, run)[name]!));
    times.set(name, median(samples));
  }
  return times;
}

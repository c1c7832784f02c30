// The commands that read the trail, on a small store and a large one.
import type { RunEvent } from "../src/agent/events.ts";
import { agentStore, toTrailEvent } from "../src/agent/record.ts";
import { RunWriter } from "../src/trail/writer.ts";
import { output, report, scratchFolder, timed, WARRANT } from "./measure.ts";

const SIZES = [10, 2000];
const TURNS = 16;

function* eventsOfRun(): Generator<RunEvent> {
  yield {
    kind: "started",
    goal: "a goal",
    provider: "anthropic",
    model: "claude-sonnet-5",
    hasVision: true,
    isFree: false,
    socket: "s",
    task: "t",
  };
  for (let turn = 1; turn <= TURNS; turn++) {
    const call = { id: `call_${turn}`, name: "run_command", arguments: { command: `ls folder-${turn}` } };
    const usage = { input: 100, cacheRead: 5000, cacheWrite: 300, output: 50 };
    yield { kind: "turn", turn, reply: { text: "Looking.", calls: [call], stop: "end", usage } };
    yield { kind: "call", ...call, by: "model" };
    yield {
      kind: "result",
      id: call.id,
      name: call.name,
      by: "model",
      content: [{ type: "text", text: "file\n".repeat(80) }],
      ms: 3,
    };
  }
  yield { kind: "ended", outcome: "finished", answer: "Done." };
}

using scratch = scratchFolder();
const commands = [["--version"], ["history"], ["history", "5"], ["audit"]];
const rows: (string | number)[][] = commands.map((args) => [args.join(" ")]);
let runs = 0;
for (const size of SIZES) {
  for (; runs < size; runs++) {
    const writer = await RunWriter.open(agentStore(`${scratch.path}/.warrant`));
    await Promise.all(eventsOfRun().map((event) => writer.append(toTrailEvent(event))));
    await writer[Symbol.asyncDispose]();
  }
  for (const [index, args] of commands.entries()) {
    rows[index]!.push(await timed(5, () => output([WARRANT, ...args], scratch.path)));
  }
}

report(`Reading the trail, in ms. A run has ${[...eventsOfRun()].length} events`, [
  ["", ...SIZES.map((size) => `${size} runs`), "large / small"],
  ...rows.map((row) => [...row, Number(row[2]) / Number(row[1])]),
]);

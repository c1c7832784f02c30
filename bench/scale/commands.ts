// The commands that end by themselves, by the name of their row.
import { CHECKPOINT, GOAL, type Runs, type Sizes, TASK } from "./inputs.ts";
import type { Command, World } from "./world.ts";

export function commands(world: World, runs: Runs, { turns, tools, resultBytes }: Sizes): Record<string, Command> {
  const typed = (...lines: string[]): Record<string, Command> =>
    Object.fromEntries(lines.map((line) => [line, { args: line.split(" ") }]));
  const run = ["run", GOAL, ...world.runFlags];
  const sock = ["--sock", world.socket];
  const assess = { args: ["assess"], input: TASK };
  const checkpoint = { args: ["checkpoint"], input: CHECKPOINT };
  const tool = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls src" } };
  const resume = (id: string): Command => ({ args: [...run, "--resume", id], load: { turns: 0 } });
  return {
    ...typed(
      "version",
      "help",
      "roles",
      "policy",
      "policy check --allow curated -- ls",
      "providers",
      "status",
      "hub machines",
    ),
    "desktop status": { args: ["desktop", "status"], mayExitWith: 1 },
    ...typed("memory", "skills", "journal", "history", "costs", "ledger list", "ledger"),
    ...typed("history --limit 10000"),
    "history ID": { args: ["history", runs.usual] },
    "export ID": { args: ["export", runs.usual] },
    "receipt ID": { args: ["receipt", runs.usual] },
    "history ID, many turns": { args: ["history", runs.long] },
    "export ID, many turns": { args: ["export", runs.long] },
    "export --conversation, many goals": { args: ["export", runs.chain, "--conversation"] },
    "history ID, a big result": { args: ["history", runs.bulky] },
    "export ID, a big result": { args: ["export", runs.bulky] },
    "tools": { args: ["tools", ...sock], load: { tools } },
    "tools GOAL": { args: ["tools", GOAL, ...sock], load: { tools } },
    "doctor, with no desktop": { args: ["doctor", "--sock", `${world.folder}/absent.sock`], mayExitWith: 1 },
    "run, one call": { args: run },
    "run, many tools": { args: run, load: { tools } },
    "run, many turns": { args: run, load: { turns } },
    "run, a big result": { args: run, load: { resultBytes } },
    "run --resume": resume(runs.usual),
    "run --resume, many turns": resume(runs.long),
    "run --resume, many goals": resume(runs.chain),
    "run --resume, a big result": resume(runs.bulky),
    "history forget ID": { args: ["history", "forget", "0"], before: () => world.run({ args: run }) },
    ...typed("init --yes", "docs left-pad padding"),
    assess,
    checkpoint,
    ...typed("verify"),
    "close": { args: ["close"], before: () => world.run(assess).then(() => world.run(checkpoint)) },
    "hook": { args: ["hook", "claude-code"], input: { session_id: "bench", cwd: world.project, ...tool } },
    ...typed("exec --allow curated -- ls", "probe", "import", "logout"),
    "skills-dump": { args: ["skills-dump", `${world.folder}/dumped`] },
  };
}

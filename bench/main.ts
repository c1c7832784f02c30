// `deno task bench [SUITE]…`: every published figure. Each is a ratio within one run, or is set beside a floor.
import { resolve } from "node:path";
import { ROOT } from "../scripts/project.ts";
import { prepareSuite, runIsolated, suiteEnvironment } from "../scripts/suite.ts";
import { installPeers } from "./peers/contenders.ts";

const SUITES = [
  "peers",
  "tokens",
  "ranking",
  "desktop",
  "tools",
  "scale",
  "guard",
  "hub",
  "ledger",
  "terminal",
  "tasks",
];
/** Only `tasks` takes flags. */
const flags = Deno.args[0] === "tasks" && Deno.args[1]?.startsWith("-") ? Deno.args.slice(1) : [];
const chosen = flags.length > 0 ? ["tasks"] : Deno.args.length > 0 ? Deno.args : SUITES;
if (!chosen.every((suite) => SUITES.includes(suite))) {
  console.error(`The suites are: ${SUITES.join(", ")}`);
  Deno.exit(2);
}

/** A model needs the network and its key, so this suite isolates each task's desktop and not itself. */
async function runTasks(): Promise<void> {
  const args = ["run", "-A", "--cached-only", `${ROOT}/bench/tasks.ts`, ...flags];
  const options = { args, cwd: Deno.env.get("INIT_CWD"), env: await suiteEnvironment() };
  // Ctrl-C reaches it too, and it still has its report to print.
  const wait = (): void => {};
  Deno.addSignalListener("SIGINT", wait);
  const { code } = await new Deno.Command(Deno.execPath(), options).spawn().status;
  Deno.removeSignalListener("SIGINT", wait);
  if (code !== 0) Deno.exit(code);
}

await prepareSuite();
const files = ["BENCH_CATALOGUE", "BENCH_GOALS"].map((
  name,
) => [name, Deno.env.get(name) ? resolve(Deno.env.get(name)!) : ""]);
for (const suite of chosen) {
  const PEERS = suite === "peers" ? JSON.stringify(await installPeers()) : "";
  if (suite === "tasks") await runTasks();
  else await runIsolated(["run", "-A", "--cached-only", `bench/${suite}.ts`], { PEERS, ...Object.fromEntries(files) });
}

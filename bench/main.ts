// `deno task bench [SUITE]…`: every published figure. Each is a ratio within one run, or is set beside a floor.
import { resolve } from "node:path";
import { prepareSuite, runIsolated } from "../scripts/suite.ts";
import { installPeers } from "./peers/contenders.ts";

const SUITES = ["peers", "tokens", "ranking", "desktop", "trail", "guard", "hub", "ledger", "terminal"];
const chosen = Deno.args.length > 0 ? Deno.args : SUITES;
if (!chosen.every((suite) => SUITES.includes(suite))) {
  console.error(`The suites are: ${SUITES.join(", ")}`);
  Deno.exit(2);
}

await prepareSuite();
const files = ["BENCH_CATALOGUE", "BENCH_GOALS"].map((
  name,
) => [name, Deno.env.get(name) ? resolve(Deno.env.get(name)!) : ""]);
for (const suite of chosen) {
  const PEERS = suite === "peers" ? JSON.stringify(await installPeers()) : "";
  await runIsolated(["run", "-A", "--cached-only", `bench/${suite}.ts`], { PEERS, ...Object.fromEntries(files) });
}

// `deno task bench [SUITE]…`: every published figure. Each is a ratio within one run, or is set beside a floor.
import { resolve } from "node:path";
import { prepareSuite, runIsolated } from "../scripts/suite.ts";
import { installPeers } from "./peers/contenders.ts";

const SUITES = ["peers", "desktop", "trail"];
const chosen = Deno.args.length > 0 ? Deno.args : SUITES;
if (!chosen.every((suite) => SUITES.includes(suite))) {
  console.error(`The suites are: ${SUITES.join(", ")}`);
  Deno.exit(2);
}

await prepareSuite();
const catalogue = Deno.env.get("BENCH_CATALOGUE");
for (const suite of chosen) {
  const env = {
    PEERS: suite === "peers" ? JSON.stringify(await installPeers()) : "",
    BENCH_CATALOGUE: catalogue ? resolve(catalogue) : "",
  };
  await runIsolated(["run", "-A", "--cached-only", `bench/${suite}.ts`], env);
}

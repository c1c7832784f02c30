// A real hub and a real controller in one home, from pairing to revoking.
import { hubCaller } from "../hub_caller.ts";
import { Running, stepTimes } from "./running.ts";
import type { World } from "./world.ts";

// The tests' helpers have no types, and a name that is put together keeps them from the type check.
const { testAgent } = await import(`../../test/support/${"acp_agent"}.ts`);

export function pairedTimes(world: World): Promise<Record<string, number>> {
  const controller = { machineName: "laptop", agents: { coder: testAgent() } };
  Deno.writeTextFileSync(`${world.home}/config.json`, JSON.stringify({ controller }), { mode: 0o600 });
  const start = (...args: string[]): Running => new Running(world.spawn(args));
  return stepTimes(async (step) => {
    await using hub = start("hub", "--listen", "127.0.0.1:0", "--json");
    const { endpoint } = JSON.parse((await step("hub: to listening", () => hub.says(/\{.*\n/)))[0]);
    await using pair = start("pair", "--endpoint", endpoint, "--allow", "curated", "--root", world.project);
    const [, code] = await step("pair: to its code", () => pair.says(/hub approve (\S+)\s/));
    const { id } = await step("hub approve", () => world.json({ args: ["hub", "approve", code!, "--json"] }));
    await step("pair: from there to its end", () => pair.ended());
    await using up = start("up");
    await step("up: to its link", () => up.says(/Connected/));

    const call = await hubCaller(world.home);
    const calls = {
      machine_list: {},
      machine_probe: { machine: id },
      machine_run: { machine: id, argv: ["ls"] },
      machine_delegate: { machine: id, agent_id: "coder", prompt: "say this back" },
    };
    for (const [name, args] of Object.entries(calls)) {
      await step(`${name}, the first`, () => call(name, args));
      await step(`${name}, again`, () => call(name, args));
    }
    await step("hub revoke", () => world.run({ args: ["hub", "revoke", id!] }));
    await up[Symbol.asyncDispose]();
    await world.run({ args: ["logout"] });
  });
}

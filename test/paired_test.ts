// The whole way: a real agent, a real hub, a real controller with its guard, and an ACP agent behind that.
import assert from "node:assert/strict";
import { steps, testAgent } from "./support/acp_agent.ts";
import { Hub } from "./support/hub.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";

/** Pairs by the command that the hub prints, and brings the machine up. */
async function pairedMachine(machine, hub) {
  const root = machine.folder("project");
  machine.config({ controller: { machineName: "laptop", agents: { coder: testAgent() } } });
  const printed = hub.command.replace(`//${Deno.hostname()}:`, "//127.0.0.1:").split(" ").slice(1);
  const pairing = machine.use(machine.spawn([...printed, "--allow", "curated", "--root", root]));
  await pairing.prints("warrant hub approve");
  const { id } = await hub.s.json(["hub", "approve", /hub approve (\S+)/.exec(pairing.stdout)[1]]);
  assert.equal((await pairing.done).code, 0, pairing.stderr);
  const up = machine.use(machine.spawn(["up"]));
  await eventually(async () => (await hub.s.json(["hub", "machines"]))[0].online, () => `a link: ${up.stderr}`);
  return { id, root, up };
}

/** The agent makes `calls`, and answers with the last result. */
function ask(s, ...calls) {
  const script = s.script(...calls.map((one) => [one]), "{{output}}");
  return s.run(["--no-desktop", "--root", s.folder("own"), ...script]);
}

Deno.test("an agent uses a paired machine through a hub, within its guard and through the hub's death", async (test) => {
  await using s = new Scratch();
  await using machine = new Scratch();
  let hub = await Hub.start(s, "0.0.0.0:0");
  const { id, root, up } = await pairedMachine(machine, hub);
  const journal = () => machine.json(["journal", "--limit", "100"]);
  const onLaptop = (tool, args) => call(tool, { machine: "laptop", ...args });

  await test.step("it answers a question about that machine", async () => {
    machine.file("project/VERSION", "release 4.2 of the laptop's project\n");
    const { code, results, denials, ended } = await ask(
      s,
      call("machine_list"),
      onLaptop("machine_probe"),
      onLaptop("machine_run", { argv: ["cat", "VERSION"] }),
    );
    assert.deepEqual([code, ...denials], [0, undefined, undefined, undefined]);
    assert(results[0].content[0].text.includes(id));
    assert.deepEqual(JSON.parse(results[1].content[0].text).roots, [root]);
    assert.match(ended.answer, /release 4\.2 of the laptop's project/);
  });

  await test.step("a forbidden command is refused with its kind, and journalled", async () => {
    const { denials, ended } = await ask(s, onLaptop("machine_run", { argv: ["sudo", "ls"] }));
    assert.deepEqual(denials, ["policy"]);
    assert.match(ended.answer, /denied_command/);
    const entry = (await journal()).find(({ argv }) => argv[0] === "sudo");
    assert.deepEqual([entry.argv, entry.outcome], [["sudo", "ls"], "refused"]);
    assert.match(entry.detail, /denied_command/);
  });

  await test.step("the hub is killed in mid-delegation, and the whole result still comes", async () => {
    const [begun, hubIsDead, saidMore, hubIsBack] = ["a", "b", "c", "d"].map((name) => `${root}/${name}`);
    const prompt = steps(
      { say: "before ".repeat(14), times: 500, touch: begun, waitFor: hubIsDead },
      { say: "during ".repeat(14), times: 500, touch: saidMore, waitFor: hubIsBack },
      { say: "after" },
    );
    const asked = ask(s, onLaptop("machine_delegate", { agent_id: "coder", prompt }));
    await eventually(() => exists(begun));
    await hub.running.kill("SIGKILL");
    Deno.writeTextFileSync(hubIsDead, "");
    await eventually(() => exists(saidMore));
    hub = await hub.startAgain();
    Deno.writeTextFileSync(hubIsBack, "");

    const { code, results, denials } = await asked;
    assert.deepEqual([code, ...denials], [5, undefined]);
    const { status, output } = JSON.parse(results[0].content[0].text);
    assert.deepEqual([status, output], ["completed", `${"before ".repeat(7000)}${"during ".repeat(7000)}after`]);
    assert.equal((await journal()).filter(({ outcome }) => outcome === "completed").length, 1);
  });

  await test.step("once revoked, the machine is told so and stops", async () => {
    await s.warrant(["hub", "revoke", id]);
    await up.prints("revoked");
    assert.deepEqual(await s.json(["hub", "machines"]), []);
  });
});

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { BUGFIX, gapsOf, LedgerProject, PROOF } from "./support/ledger.ts";
import { eventually, exists } from "./support/scratch.ts";
import { StdioClient } from "./support/stdio_client.ts";

const storeOf = (p) => `${p.home}/stores/${hash("sha256", p.root).slice(0, 16)}`;
const shown = async (p) => JSON.parse((await p.piped(["ledger", "--json"])).stdout);

for (
  const [name, statement] of Object.entries({
    "an edited result": `UPDATE events SET body = replace(body, '"failed"', '"passed"')`,
    "a deleted event": "DELETE FROM events WHERE seq = 2",
    "a cut tail": "DELETE FROM events WHERE seq > 1",
    "a deleted run": "DELETE FROM events WHERE run = 2; DELETE FROM runs WHERE id = 2",
  })
) {
  Deno.test(`${name} shows in the audit, and the run never verifies`, async () => {
    await using p = new LedgerProject();
    await p.ask("assess", BUGFIX);
    await p.prove();
    {
      using database = new DatabaseSync(`${storeOf(p)}/ledger.db`);
      database.exec(statement);
    }
    const { ok, store, run } = await p.json(["audit"]);
    assert.deepEqual([ok, `${p.home}/${store}`, run], [false, storeOf(p), 2]);
    for (const operation of ["verify", "close"]) assert.deepEqual(gapsOf(await p.ask(operation)), ["tampered"]);
    assert.match(await p.refusal("checkpoint", {}), /not as it was recorded/);
    assert.equal((await p.piped(["ledger", "export", `${p.dir}/out`])).code, 1);
    assert(!exists(`${p.dir}/out/events.jsonl`));
    assert.match((await p.ask("assess", BUGFIX)).run_id, /^L3-/);
  });
}

Deno.test("an export holds every event and object, and its chain can be checked alone", async () => {
  await using p = new LedgerProject();
  await p.ask("assess", { ...BUGFIX, criteria: [{ id: "talks", check: { argv: ["echo", "hello"] } }] });
  await p.ask("checkpoint", { run_checks: ["talks"], decisions: Array(10).fill("x".repeat(4000)) });
  const { folder, events } = JSON.parse((await p.piped(["ledger", "export", "--json"])).stdout);
  const links = Deno.readTextFileSync(`${folder}/events.jsonl`).trim().split("\n").map((line) => JSON.parse(line));
  const object = (digest) => Deno.readTextFileSync(`${folder}/objects/sha256/${digest.slice(0, 2)}/${digest}`);
  let previous = "0".repeat(64);
  for (const { at, attachments, body, body_object, kind, run, seq, hash: stored } of links) {
    previous = hash("sha256", JSON.stringify({ at, attachments, body, body_object, kind, previous, run, seq }));
    assert.equal(stored, previous);
  }
  assert.deepEqual([links.length, JSON.parse(object(links[1].body_object)).decisions.length], [events, 10]);
  assert.equal(object(links.find(({ kind }) => kind === "check").attachments), "hello\n");
  assert.match((await p.piped(["ledger", "export", folder])).stderr, /not empty/);
});

Deno.test("eight writers at once lose nothing, in new runs or in one", async () => {
  await using p = new LedgerProject();
  const eight = [...Array(8).keys()];
  const started = await Promise.all(eight.map(() => p.ask("assess", { summary: "One of many", task_kind: "docs" })));
  assert.equal(new Set(started.map(({ run_id }) => run_id)).size, 8);
  await Promise.all(eight.map(async (writer) => {
    for (const round of [0, 1]) {
      const text = `${writer}.${round}`;
      const evidence = [{ claim: `w${text}`, kind: "assertion", text }];
      await p.ask("checkpoint", {
        claims: [{ text, kind: "external_fact" }, { id: `w${text}`, text, kind: "external_fact" }],
        evidence,
      });
    }
  }));
  const { claims, evidence } = await shown(p);
  assert.deepEqual([new Set(claims.map(({ id }) => id)).size, new Set(evidence.map(({ id }) => id)).size], [32, 16]);
  assert.deepEqual((await p.json(["audit"])).ledgers.events, 24);
});

Deno.test("the MCP tool shares the command line's ledger, and gives no way to be the operator", async () => {
  await using p = new LedgerProject();
  await p.piped(["init", "--yes"]);
  const client = await StdioClient.start(p, ["mcp"], { cwd: p.root });
  const { tools } = await client.request("tools/list");
  assert.deepEqual(tools.map(({ name, inputSchema }) => [name, inputSchema.required]), [["sentinel", ["operation"]], [
    "docs",
    ["library", "topic"],
  ]]);
  const sentinel = (operation, input) => client.call("sentinel", { operation, ...input });
  const { run_id } = JSON.parse((await sentinel("assess", BUGFIX)).text);
  assert.equal((await p.ask("verify")).run_id, run_id);
  const waiver = { claims: [{ id: "c1", status: "waived", reason: "Too hard" }] };
  assert.match((await sentinel("checkpoint", waiver)).text, /Only the operator/);
  for (const input of [{ ...waiver, operator: true }, { summary: "Not for a checkpoint" }]) {
    assert.equal((await sentinel("checkpoint", input)).isError, true);
  }
  p.mend();
  await sentinel("checkpoint", PROOF);
  assert.equal((await sentinel("verify", { gate: "high-risk" })).structuredContent.ok, false);
  assert((await sentinel("close")).structuredContent.signoff);
});

Deno.test("a cancelled call, or a host that leaves, ends its check and leaves a record", async () => {
  await using p = new LedgerProject();
  const criteria = ["a", "b"].map((id) => ({ id, check: { argv: ["sh", "-c", `mkdir -p build/${id}; sleep 100`] } }));
  await p.ask("assess", { ...BUGFIX, criteria });
  const client = await StdioClient.start(p, ["mcp"], { cwd: p.root });
  const begin = async (id) => {
    const call = { name: "sentinel", arguments: { operation: "checkpoint", run_checks: [id] } };
    const requestId = await client.begin("tools/call", call);
    await eventually(() => exists(`${p.root}/build/${id}`));
    return requestId;
  };
  await client.send({ method: "notifications/cancelled", params: { requestId: await begin("a") } });
  await eventually(async () => (await shown(p)).checks[0].status === "cancelled");
  await begin("b");
  await client.running.stdin.close();
  await client.running.done;
  assert.equal((await shown(p)).checks[1].status, "cancelled");
});

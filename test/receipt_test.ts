// Receipts: made in one home, and checked in another or with none.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createPublicKey, generateKeyPairSync, sign, verify } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { findProject } from "../src/ledger/project.ts";
import { isReceiptCurrent, observeReceipt } from "../src/ledger/receipts/evidence.ts";
import { BUGFIX, gapsOf, LedgerProject, PROOF, TESTS } from "./support/ledger.ts";
import { call, exists, PROJECT, Scratch, WARRANT } from "./support/scratch.ts";

const TYPE = "application/vnd.in-toto+json";
const encoding = (type, body) => Buffer.concat([Buffer.from(`DSSEv1 ${type.length} ${type} ${body.length} `), body]);
const statementOf = (text) => JSON.parse(Buffer.from(JSON.parse(text).payload, "base64"));
const keyObject = (x) => createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
const pemOf = (key) => key.export({ type: "spki", format: "pem" });

/** A signer that shares no code with Warrant. */
function outsider(fits = (_key) => true) {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const key = publicKey.export({ format: "jwk" }).x;
  if (!fits(key)) return outsider(fits);
  const envelope = (statement, payloadType = TYPE) => {
    const body = Buffer.from(JSON.stringify(statement));
    const sig = sign(null, encoding(payloadType, body), privateKey).toString("base64url");
    return JSON.stringify({ payloadType, payload: body.toString("base64url"), signatures: [{ keyid: key, sig }] });
  };
  return { key, pem: pemOf(publicKey), secret: privateKey.export({ type: "pkcs8", format: "pem" }), envelope };
}

const verdict = (predicate) => ({
  _type: "https://in-toto.io/Statement/v1",
  subject: [{ name: "report", digest: { sha256: "0".repeat(64) } }],
  predicateType: "urn:warrant:verdict:v1",
  predicate,
});

async function receiptOf(s, id) {
  const { code, stdout, stderr } = await s.warrant(["receipt", id], { cwd: s.root ?? s.dir });
  assert.equal(code, 0, stderr);
  return { text: stdout, key: /Public key: (\S+)/.exec(stderr)[1] };
}

async function signedOff(p) {
  const id = await p.prove();
  assert.equal((await p.ask("close")).code, 0);
  p.commit();
  return { id, ...await receiptOf(p, id) };
}

/** Another machine, with a clone of the project. */
function cloneOf(p) {
  const ci = p.use(new Scratch());
  p.git("clone", p.root, `${ci.dir}/clone`);
  ci.check = (text, key, ...flags) =>
    ci.warrant(["verify", "--receipt", ci.file("receipt.json", text), "--key", key, ...flags], {
      cwd: `${ci.dir}/clone`,
    });
  return ci;
}

async function ends(result, cause, code = 1) {
  const { code: exit, stdout, stderr } = await result;
  assert.match(stdout + stderr, cause);
  assert.equal(exit, code);
}

Deno.test("a signoff's receipt is a signed in-toto statement, which holds for a clone of those files alone", async () => {
  await using p = new LedgerProject();
  p.file("app/.warrant/policy.json", JSON.stringify({ checks: [{ id: "readme", check: { argv: ["true", "é"] } }] }));
  p.file("app/build/out.js", "ignored");
  const { run_id } = await p.ask("assess", BUGFIX);
  await ends(p.piped(["receipt", run_id]), /not signed off/);
  await p.ask("checkpoint", { run_checks: ["tests"] });
  p.mend();
  await p.ask("checkpoint", { ...PROOF, run_checks: ["tests", "readme"] });
  const { signoff } = await p.ask("close");
  p.commit();
  const { text, key } = await receiptOf(p, run_id);
  assert((await p.warrant(["audit"])).stdout.includes(key));

  const { payload, payloadType, signatures: [{ sig }] } = JSON.parse(text);
  assert.equal(payloadType, TYPE);
  assert(verify(null, encoding(TYPE, Buffer.from(payload, "base64")), keyObject(key), Buffer.from(sig, "base64")));
  const { _type, subject, predicate } = statementOf(text);
  assert.deepEqual([_type, subject[0].digest], ["https://in-toto.io/Statement/v1", { sha256: signoff.worktree }]);
  assert.deepEqual(predicate.claims.map(({ text, status }) => [text, status]), [["Escaped quotes parse", "supported"]]);
  assert.deepEqual(predicate.checks.map(({ id, origin }) => `${id} ${origin}`), ["readme unapproved", "tests agent"]);
  assert(!JSON.stringify(predicate).includes(p.dir));

  const ci = cloneOf(p);
  const pem = pemOf(keyObject(key));
  for (const given of [key, pem, ci.file("key.txt", `${key}\n`), ci.file("key.pem", pem)]) {
    const { code, stdout, stderr } = await ci.check(text, given, "--gate", "signoff");
    assert.equal(code, 0, stderr);
    assert.match(stdout, /c1 supported: Escaped quotes parse/);
  }
  assert(!exists(ci.home));
  ci.file("clone/build/other.js", "ignored");
  const inTree = ["verify", "--receipt", ci.file("clone/receipt.json", text), "--key", ci.file("clone/key.txt", key)];
  assert.equal((await ci.json(inTree, { cwd: `${ci.dir}/clone/src`, env: { HOME: "" } })).ok, true);
  await ends(ci.check(text, key), /not those that were signed off/);
  for (const name of ["receipt.json", "key.txt"]) Deno.removeSync(`${ci.dir}/clone/${name}`);

  ci.file("clone/src/parse.js", "mended again\n");
  await ends(ci.check(text, key, "--json"), /"ok":false.*not those that were signed off/);
  ci.file("clone/src/parse.js", "mended\n");
  assert.equal((await ci.check(text, key)).code, 0);
  ci.file("clone/build/added.js", "tracked");
  p.git("-C", `${ci.dir}/clone`, "add", "-f", "build/added.js");
  await ends(ci.check(text, key), /not those that were signed off/);
});

Deno.test("a receipt is refused when changed, signed by another, or short of the project's checks", async () => {
  await using p = new LedgerProject();
  const { id, text, key } = await signedOff(p);
  const [ci, other, statement] = [cloneOf(p), outsider((key) => key.startsWith("-")), statementOf(text)];
  const edited = Buffer.from(JSON.stringify({ ...statement, more: 1 })).toString("base64");
  for (
    const change of [{ payload: edited }, { payloadType: "text/plain" }, { signatures: [] }, {
      signatures: [{ sig: "!" }],
    }]
  ) {
    await ends(ci.check(JSON.stringify({ ...JSON.parse(text), ...change }), key), /no valid signature/);
  }
  await ends(ci.check(other.envelope(statement), key), /no valid signature/);
  assert.equal((await ci.check(other.envelope(statement), other.key)).code, 0);
  for (
    const bad of [
      "<html>",
      other.envelope(statement, "text/plain"),
      other.envelope({ ...statement, predicateType: "a:b" }),
    ]
  ) {
    await ends(ci.check(bad, other.key), /not a receipt/);
  }
  await ends(ci.check("", key), /is empty, so no receipt was made/);
  const bareSecret = other.secret.split("\n")[1];
  for (const wrong of [other.secret, bareSecret, key.slice(0, -2)]) {
    const { stderr } = await ci.check(text, wrong);
    assert(/not an Ed25519 public key/.test(stderr) && !stderr.includes(bareSecret), stderr);
  }
  await ends(ci.warrant(["verify", "--receipt", "receipt.json"]), /both --receipt/, 2);
  await ends(p.piped(["receipt"]), /Give a run's number/, 2);
  await ends(p.piped(["receipt", "L9"]), /no run L9/);

  ci.file("clone/hidden/run.js", "tracked");
  p.git("-C", `${ci.dir}/clone`, "add", "hidden");
  statement.predicate.baseline.ignore.repositories["hidden/"] = ["*"];
  await ends(ci.check(other.envelope(statement), other.key), /not those that were signed off/);

  const [store] = Deno.readDirSync(`${p.home}/stores`);
  using database = new DatabaseSync(`${p.home}/stores/${store.name}/ledger.db`);
  database.exec("UPDATE events SET at = '2020' WHERE seq = 2");
  await ends(p.piped(["receipt", id]), /event 2/i);
});

Deno.test("the manual's recipe carries a receipt to CI, for two signers in turn", async () => {
  await using p = new LedgerProject();
  const { id, key } = await signedOff(p);
  const manual = Deno.readTextFileSync(`${PROJECT}/docs/reference/receipts.md`).split("## In CI")[1];
  const [send, check] = [...manual.matchAll(/```sh\n([^`]+)```/g)].map(([, recipe]) => recipe);
  const origin = `${p.dir}/origin.git`;
  p.git("clone", "--bare", p.root, origin);
  p.git("remote", "add", "origin", origin);
  const ci = p.use(new Scratch());
  p.git("clone", origin, `${ci.dir}/clone`);
  const sh = (s, cwd, recipe) =>
    s.warrant(["-ec", `warrant() { "$BIN" "$@"; }\n${recipe.replace("L7-3fa2", id)}`], {
      program: "sh",
      cwd,
      env: { BIN: WARRANT, WARRANT_PUBLIC_KEY: key },
    });
  p.git("config", "user.name", "A");
  p.git("config", "user.email", "a@example.com");
  await ends(sh(p, p.root, send), /new reference/, 0);
  p.git("update-ref", "-d", "refs/notes/receipts");
  await ends(sh(p, p.root, send), /Signed/, 0);
  await ends(sh(ci, `${ci.dir}/clone`, check), /these are the files/, 0);
  await ends(sh(ci, `${ci.dir}/clone`, `echo more > stdin\n${check}`), /not those that were signed off/);
});

Deno.test("a check that the policy gained during a run must be in the receipt", async () => {
  await using p = new LedgerProject();
  const { run_id } = await p.ask("assess", BUGFIX);
  await p.ask("checkpoint", { run_checks: ["tests"] });
  p.mend();
  p.file("app/.warrant/policy.json", JSON.stringify({ checks: [TESTS, { id: "lint", check: { argv: ["false"] } }] }));
  await p.ask("checkpoint", PROOF);
  await p.ask("close");
  p.commit();
  const { text, key } = await receiptOf(p, run_id);
  await ends(cloneOf(p).check(text, key), /asks for: lint\./);
});

Deno.test("a run's receipt says how it ended, and which claims were proven by whose check", async () => {
  await using p = new LedgerProject();
  p.config({ controller: { preApproved: ["cp"] } });
  const read = call("machine_run", { argv: ["cat", "README.md"] });
  const check = (claim) => ({ claim, tool: read.name, arguments: read.arguments, contains: "Lantern" });
  const write = [call("machine_run", { argv: ["cp", "README.md", "note.txt"] })];
  const run = (...flags) => p.run(["--no-desktop", ...flags], { cwd: p.root });
  const finish = [call("finish", { answer: "Saved", checks: [check("It is saved")] })];
  const proven = await run(...p.script([read], finish), "--check", JSON.stringify(check("It greets")));
  assert.equal(proven.code, 0, proven.stdout + proven.stderr);
  assert.equal((await run("--allow", "shell", ...p.script(write, "Done", "Done"))).code, 5);

  const { text, key } = await receiptOf(p, "1");
  const { subject, predicate } = statementOf(text);
  using database = new DatabaseSync(`${p.home}/agent.db`);
  assert.equal(subject[0].digest.sha256, database.prepare("SELECT hash FROM runs WHERE id = 1").get().hash);
  assert.deepEqual([predicate.goal, predicate.outcome], ["the goal", "finished"]);
  const ci = cloneOf(p);
  const { code, stdout } = await ci.check(text, key);
  assert.equal(code, 0);
  assert(stdout.includes("user's check: It greets") && stdout.includes("model's check: It is saved"), stdout);
  await ends(ci.check(text, key, "--gate", "signoff"), /not the receipt of a signoff/);
  await ends(ci.check((await receiptOf(p, "0")).text, key), /run 2 ended as unproven/);
  database.exec("UPDATE events SET at = '2020' WHERE run = 1 AND seq = 2");
  await ends(p.piped(["receipt", "1"]), /event 2/i);
});

Deno.test("a configured verifier's receipt is evidence for its very claim, while all of that holds", async () => {
  await using p = new LedgerProject();
  await using peer = new LedgerProject();
  const [lab, claim] = [outsider(), "Escaped quotes parse"];
  const [own, theirs] = await Promise.all([signedOff(p), signedOff(peer)]);
  const verifiers = { lab: lab.pem, peer: theirs.key, self: own.key };
  p.config({ ledger: { verifiers } });
  const start = () =>
    p.ask("assess", { summary: "Note it", task_kind: "docs", claims: [{ text: claim, kind: "external_fact" }] });
  const citing = (text) => {
    p.file("app/build/receipt.json", text);
    return {
      evidence: [{ claim: "c1", kind: "receipt", path: "build/receipt.json" }],
      claims: [{ id: "c1", status: "supported" }],
    };
  };
  const status = async () => gapsOf(await p.ask("verify")).find((gap) => gap.startsWith("claim"))?.split(":")[2];
  const said = (more, signer = lab) => signer.envelope(verdict({ claim, verdict: "supported", ...more }));

  await start();
  for (
    const [text, cause] of [
      [own.text, /not independent/],
      [said({}, outsider()), /known verifier/],
      [said({ claim: `${claim} slowly` }), /word for word/],
      [said({ expires: "2020-01-01T00:00:00Z" }), /expired/],
      [said({ expires: "soon" }), /not a receipt/],
    ]
  ) assert.match(await p.refusal("checkpoint", citing(text)), cause);

  await p.ask("checkpoint", citing(theirs.text));
  assert.equal(await status(), undefined);
  p.config({ ledger: { verifiers: { lab: lab.key } } });
  assert.equal(await status(), "stale");
  p.config({ ledger: { verifiers } });
  p.file("app/build/receipt.json", `${theirs.text} `);
  assert.equal(await status(), "stale");
  await p.ask("checkpoint", citing(said({ verdict: "refuted" })));
  assert.equal(await status(), "refuted");
  await p.ask("checkpoint", citing(said({ expires: "2999-01-01T00:00:00+02:00" })));
  assert.equal(await status(), undefined);
});

Deno.test("evidence goes stale when its receipt expires", async () => {
  await using p = new LedgerProject();
  const lab = outsider();
  p.config({ ledger: { verifiers: { lab: lab.key } } });
  const file = {
    path: "receipt.json",
    bytes: Buffer.from(lab.envelope(verdict({ claim: "Up", verdict: "supported", expires: "2999-01-01T00:00:00Z" }))),
  };
  p.file("app/receipt.json", file.bytes);
  const around = { project: await findProject(p.root, p.home) };
  const seen = await observeReceipt(around, file, "Up");
  assert(await isReceiptCurrent(around, seen));
  const { now } = Date;
  using _clock = { [Symbol.dispose]: () => Date.now = now };
  Date.now = () => Date.parse("2999-01-01T00:00:00Z");
  assert(!await isReceiptCurrent(around, seen));
});

Deno.test("the manual's OpenSSL recipe signs a verdict", async () => {
  await using s = new Scratch();
  const [, recipe] = /```sh\n(type=[^`]+)```/.exec(Deno.readTextFileSync(`${PROJECT}/docs/reference/receipts.md`));
  const keys =
    "openssl genpkey -algorithm ed25519 -out private.pem; openssl pkey -in private.pem -pubout -out public.pem";
  for (const [said, code] of [["supported", 0], ["refuted", 1]]) {
    s.file("statement.json", JSON.stringify(verdict({ claim: "The café is open", verdict: said })));
    assert.equal((await s.warrant(["-ec", `${keys}\n${recipe}`], { program: "sh" })).code, 0);
    await ends(s.warrant(["verify", "--receipt", "audit.json", "--key", "public.pem"]), /is valid/, code);
  }
});

import assert from "node:assert/strict";
import { startDesktop } from "./support/desktop.ts";
import { exists, Scratch, WITHOUT_PRIVILEGE } from "./support/scratch.ts";

/** Every entry of the home's `work`, with its kind, mode, time, target and content. */
const FINGERPRINT = `cd work; find . -printf '%p %y %m %T@ %l\\n' 2>/dev/null | sort | cat -v; cat plain linked`;

Deno.test("snapshots of a running desktop", async (t) => {
  await using s = new Scratch();
  const shared = s.folder("project");
  const outside = s.file("outside/secret", "only outside");
  const desktop = await startDesktop(s, ["--root", shared]);
  const store = `${s.home}/desktop/snapshots`;
  const warrant = (...words) => s.warrant(["desktop", ...words]);
  const names = async () => (await desktop.ok("snapshot_list")).snapshots.map(({ name }) => name);

  await t.step("a restore brings back everything, removes what is newer, and can be undone", async () => {
    await desktop.output(`mkdir -p work/{empty,shut,lead}; cd work; echo one > plain; ln plain linked; mkfifo pipe
      echo hidden > shut/in; chmod 0 shut/in shut; truncate -s 1T sparse; touch -- $'-odd\\n\\xff' ~/$'\\xfe'
      ln -s ${outside} link; ln -s ${s.dir}/outside folder; echo old > ${shared}/file`);
    const before = await desktop.output(FINGERPRINT);
    const made = await desktop.ok("snapshot_create", { name: "first", note: "why" });
    assert.deepEqual([made.by, made.note, made.size_bytes < 100_000], ["agent", "why", true]);

    await desktop.output(`cd work; echo two > plain; rm pipe ~/$'\\xfe'; rmdir lead; ln -s ${s.dir}/outside lead
      mkdir ~/.newer; touch ~/.newer/file; chmod 0 ~/.newer; echo new > ${shared}/file`);
    const changed = await desktop.output(FINGERPRINT);
    const { previous_state } = await desktop.ok("snapshot_restore", { name: "first" });
    assert.equal(await desktop.output(FINGERPRINT), before);
    const rest =
      `chmod -R u+rX work/shut; cat work/shut/in ${shared}/file; ls -d .newer .restoring* 2>/dev/null; ls -b`;
    assert.equal(await desktop.output(rest), "hidden\nnew\nwork\n\\376");

    assert.equal((await warrant("restore", previous_state)).code, 0);
    assert.equal(await desktop.output(FINGERPRINT), changed);
    const packed = await new Deno.Command("gzip", { args: ["-dc", `${store}/first/home.tar.gz`] }).output();
    assert.doesNotMatch(new TextDecoder().decode(packed.stdout), /only outside/);
    assert.deepEqual([...Deno.readDirSync(`${s.dir}/outside`)].map(({ name }) => name), ["secret"]);
    assert.notEqual((await desktop.sh(`ls ${store}`)).exit_code, 0);
  });

  await t.step("the agent can replace and delete only its own", async () => {
    await warrant("snapshot", "mine");
    for (const name of (await names()).filter((name) => name !== "first")) {
      for (const tool of ["snapshot_create", "snapshot_delete"]) {
        assert.match((await desktop.call(tool, { name })).text, /Only the person/);
      }
    }
    assert.equal((await desktop.ok("snapshot_create", { name: "first" })).note, undefined);
    for (const name of ["..", "../home", ".lock", "a/b", "mine/", "-x"]) {
      for (const tool of ["snapshot_create", "snapshot_delete", "snapshot_restore"]) {
        assert.match((await desktop.call(tool, { name })).text, /cannot name|no snapshot named/);
      }
    }
  });

  await t.step("a damaged snapshot changes nothing", async () => {
    const archive = `${store}/first/home.tar.gz`;
    Deno.truncateSync(archive, Deno.statSync(archive).size - 4);
    await desktop.output("echo three > work/plain");
    const before = await desktop.output(`ls -A; ${FINGERPRINT}`);
    assert.match((await desktop.call("snapshot_restore", { name: "first" })).text, /is as it was/);
    assert.equal(await desktop.output(`ls -A; ${FINGERPRINT}`), before);
    await desktop.ok("snapshot_delete", { name: "first" });
    assert(!exists(`${store}/first`));
  });

  await t.step("counts are limited, and the agent's do not push out the person's", async () => {
    const persons = async () => (await s.json(["desktop", "snapshots"])).filter(({ by }) => by === "person");
    const before = await persons();
    const calls = Array.from({ length: 21 }, (_, index) => desktop.call("snapshot_create", { name: `n${index}` }));
    assert.equal((await Promise.all(calls)).filter(({ text }) => /20 snapshots/.test(text)).length, 1);
    for (let count = 0; count < 6; count++) await desktop.ok("snapshot_restore", { name: "mine" });
    assert.deepEqual([(await names()).length, await persons()], [20 + 5 + before.length, before]);
  });

  await t.step("a home that is too big is refused", async () => {
    await desktop.output("fallocate -l 2049M big");
    assert.match((await desktop.call("snapshot_create", { name: "n1" })).text, /over 2 GiB/);
    assert.match((await desktop.call("snapshot_restore", { name: "mine" })).text, /over 2 GiB/);
    assert.deepEqual([(await names()).includes("n1"), exists(`${s.home}/desktop/home/big`)], [true, true]);
  });
});

Deno.test("the person's snapshots need no desktop", async () => {
  await using s = new Scratch();
  const warrant = (...words) => s.warrant(["desktop", ...words], { wrap: WITHOUT_PRIVILEGE });
  assert.match((await warrant("snapshots")).stdout, /no snapshots/);
  const file = s.file("user/.warrant/desktop/home/notes", "kept", 0o000);
  const { name } = JSON.parse((await warrant("snapshot", "--json")).stdout);
  Deno.removeSync(file);
  assert.match((await warrant("restore", name)).stdout, /warrant desktop restore before-restore-/);
  assert.deepEqual([Deno.readTextFileSync(file), Deno.statSync(file).mode & 0o777], ["kept", 0]);
  assert.match((await warrant("snapshots")).stdout, new RegExp(`^${name} .* you\\s+before-restore-`));
  const codes = [];
  for (const words of [["forget", name], ["restore", name], ["restore"], ["snapshots", "x"]]) {
    codes.push((await warrant(...words)).code);
  }
  assert.deepEqual([codes, exists(`${s.home}/run/mcp.sock`)], [[0, 1, 2, 2], false]);
});

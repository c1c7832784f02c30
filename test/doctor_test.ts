import assert from "node:assert/strict";
import { joinAsPerson, startDesktop } from "./support/desktop.ts";
import { FakeResponses } from "./support/fake_openai.ts";
import { changing, FakeServer, gated, plain, reading, text } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { exists, Scratch } from "./support/scratch.ts";

const FIFTEEN = [
  ...["catalogue", "gated", "visibility", "twins", "unknownTool", "badArguments", "subscribe", "controlTopic"],
  ...["eventMethod", "windowEvent", "progress", "progressText", "cancel", "log", "taskId"],
];

async function doctor(s, ...flags) {
  const { code, stdout } = await s.warrant(["-doctor", "--json", ...flags]);
  const checks = JSON.parse(stdout);
  assert(checks.every(({ state, mend }) => !["fail", "warn"].includes(state) || mend));
  const withState = (wanted) => checks.filter(({ state }) => state === wanted).map(({ id }) => id);
  return { code, checks, ok: withState("ok"), failed: withState("fail"), warned: withState("warn") };
}

Deno.test("a healthy desktop passes every check with no model, and is left as it was", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const { code, ok, checks } = await doctor(s);
  assert.deepEqual([code, [...FIFTEEN, "capture", "home", "store", "sandbox"].filter((id) => !ok.includes(id))], [
    0,
    [],
  ], JSON.stringify(checks));
  assert.deepEqual([await desktop.ok("list_windows"), (await desktop.ok("room_state")).controller_id], [[], ""]);

  await joinAsPerson(s, ["--take"]);
  const whileHeld = await doctor(s);
  assert.deepEqual([whileHeld.code, whileHeld.warned.includes("controls"), whileHeld.ok.includes("capture")], [
    0,
    true,
    true,
  ]);
  assert.equal((await desktop.ok("room_state")).controller_id, "u1");
});

Deno.test("a desktop that says ok and does nothing fails the checks", async () => {
  await using s = new Scratch();
  let title;
  const server = await FakeServer.start(s, [
    plain("unannotated"),
    reading("wait"),
    reading("action_log", () => text('{"entries":[]}')),
    reading("desktop_state", () => text('{"screen":{"width":64,"height":64}}')),
    reading("screenshot", () => imageResult(png(64, 64, { shade: 0 }))),
    reading("list_windows", () => text(JSON.stringify([{ id: "1", title }]))),
    gated("launch_app", ({ command }) => (title = command.split(" ")[2], text("ok"))),
    changing("run_command", ({ command }, { progress }) => (progress(command), text('{"stdout":"alive"}'))),
  ]);
  const { code, failed } = await doctor(s, ...server.flags);
  const expected = [
    "visibility",
    "twins",
    "badArguments",
    "eventMethod",
    "taskId",
    "capture",
    "windowEvent",
    "progressText",
    "cancel",
  ];
  assert.deepEqual([code, failed, server.holder], [1, expected, ""]);
});

Deno.test("with no desktop it says so, starts none, and still checks the rest", async () => {
  await using s = new Scratch();
  const healthy = await doctor(s);
  assert.deepEqual([healthy.code, healthy.warned, healthy.ok.includes("sandbox"), exists(`${s.home}/run`)], [
    0,
    ["model", "desktop"],
    true,
    false,
  ]);

  await s.run([...(await FakeServer.start(s, [])).flags, ...s.script("done")]);
  Deno.truncateSync(`${s.home}/agent.seal`, 256);
  Deno.chmodSync(`${s.home}/trail.key`, 0o644);
  s.file("user/.warrant/pricing.json", "{");
  s.config({ mcpServers: { absent: { command: "no-such-program" } } });
  Object.assign(s.env, { OPENROUTER_BASE_URL: `${new FakeResponses(s, []).url}/v1`, OPENROUTER_API_KEY: "wrong" });
  assert.deepEqual((await doctor(s, "--sock", "/absent")).failed, [
    "home",
    "prices",
    "store",
    "provider",
    "servers",
    "desktop",
  ]);
  s.config("{");
  assert.match((await s.warrant(["doctor"])).stdout, /^FAIL +config\.json: .*line 1.*\n +Correct the file/m);
});

Deno.test("the listings need no desktop, and each takes --json", async () => {
  await using s = new Scratch();
  for (const command of ["costs", "history", "export", "providers", "roles", "memory", "skills"]) {
    const { code, stdout } = await s.warrant([command, "--json"], { env: { WARRANT_SOCK: "/absent" } });
    assert.deepEqual([code, typeof JSON.parse(stdout), exists(`${s.home}/run`)], [0, "object", false], command);
  }
});

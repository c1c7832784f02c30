// Whatever becomes of the browser, a call ends and the next browser_open works.
import assert from "node:assert/strict";
import { eventually, Scratch } from "./support/scratch.ts";
import { SITE, startBrowsing } from "./support/web_app.ts";

Deno.test("the browser recovers", async (t) => {
  await using s = new Scratch();
  const { desktop, ok, fails, goto, ref } = await startBrowsing(s);
  const signal = (name, pattern) => desktop.output(`kill -${name} $(pgrep ${pattern})`);
  const OURS = "-of 'remote-debugging-pip[e]'";
  async function opensAgain() {
    await ok("open", { url: `${SITE}/thanks` });
    assert.equal(await ok("text"), "Thanks");
  }

  await t.step("beside a Chromium that was started by hand", async () => {
    await desktop.ok("open_app_and_wait", {
      command: "chromium --no-first-run about:blank",
      match: "chrom",
      timeout_ms: 60_000,
    });
    await opensAgain();
    await signal("KILL", "-of 'no-first-ru[n]'");
  });

  await t.step("from a page that never loads", async () => {
    assert.match(await fails("goto", { url: `${SITE}/never`, timeout_ms: 300 }), /did not load within 300 ms/);
    assert.equal(await ok("text"), "Thanks");
  });

  await t.step("from an endless script", async () => {
    await goto("/endless");
    assert.match(await fails("click", { selector: "button" }), /not respond/);
    assert.match(await goto("/thanks"), /"thanks"/);
  });

  await t.step("from a cancelled load", async () => {
    const loading = desktop.call("browser_goto", { url: `${SITE}/never`, timeout_ms: 600_000 });
    const requestId = desktop.lastId;
    await eventually(async () => (await ok("tabs")).includes("/never"));
    desktop.send({ method: "notifications/cancelled", params: { requestId } });
    assert.equal((await loading).denial, "cancelled");
    assert.match(await goto("/thanks"), /"thanks"/);
  });

  await t.step("from a crashed tab", async () => {
    const waiting = fails("wait_for", { selector: "#absent", timeout_ms: 60_000 });
    await signal("KILL", "-f 'type=rendere[r]'");
    assert.match(await waiting, /crashed/);
    await opensAgain();
  });

  await t.step("from being killed, with no ref left alive", async () => {
    await goto("/liar");
    const button = await ref("Press");
    const waiting = fails("wait_for", { selector: "#absent", timeout_ms: 60_000 });
    await signal("KILL", OURS);
    assert.match(await waiting, /browser_open/);
    await ok("open", { url: `${SITE}/liar` });
    assert.notEqual(await ref("Press"), button);
    assert.match(await fails("click", { selector: button }), /is gone/);
  });

  await t.step("from being closed", async () => {
    await desktop.ok("close_window", { id: (await desktop.ok("get_active_window")).id });
    await eventually(async () => (await desktop.call("browser_tabs")).denial);
    await opensAgain();
  });

  await t.step("and the person's launcher opens the same browser", async () => {
    await desktop.output(`bash /run/warrant/assets/browse ${SITE}/form`);
    await eventually(async () => /"thanks".*\n.*"form".*current/.test(await ok("tabs")));
  });
});

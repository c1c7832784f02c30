// The panel's page in Chromium, on the real desktop: with `warrant serve`, and with a stand-in for other runtimes.
import assert from "node:assert/strict";
import { openPanel } from "./support/browser.ts";
import { connect, startDesktop } from "./support/desktop.ts";
import { check, finish } from "./support/finishing.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { connectRuntime, panelAddress } from "./support/panel.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";

const MAGENTA = [255, 0, 255];
const STATUS = {
  protocol: 1,
  ready: true,
  provider: "near",
  model: "small",
  providers: ["near"],
  models: [{ provider: "near", id: "small" }, { provider: "near", id: "org/big" }, { provider: "far", id: "dear" }],
  commands: [{ name: "/model", kind: "model" }, { name: "/stop" }, { name: "/tidy", kind: "sweep", what: "tidy up" }],
};

Deno.test("a goal opens a window, taking the controls stops the run, and the run is in the history", async () => {
  await using s = new Scratch();
  const model = new FakeAnthropic(s, [
    [call("open_app_and_wait", { command: "xterm -bg magenta -T Proofing -e sh -c 'cat > typed'" })],
    [call("screenshot")],
    [call("wait", { ms: 50_000 })],
    finish(check(call("list_windows"), { contains: "Proofing" }, "The window is open")),
  ]);
  const serve = s.use(s.spawn(["serve", ...model.flags], { env: model.env, patienceMs: 180_000 }));
  await serve.prints("?token=");
  const panel = await openPanel(s, (serve.stdout + serve.stderr).match(/http:\S+token=\w+/)[0]);
  await panel.shows("What should the agent do?");
  assert.equal(await panel.pixelsOf(MAGENTA), 0);

  await panel.say("Open a pink window");
  await eventually(async () => await panel.pixelsOf(MAGENTA) > 50_000);
  await panel.shows("wait ms: 50000", ".step");
  await panel.page.reload();
  await panel.shows("The agent has the controls", ".holder");
  await panel.shows("wait", ".step:has(.icon-spinner)");
  assert.deepEqual(await panel.texts(".person"), ["You:\nOpen a pink window"]);

  await panel.page.locator(".cover").click();
  await panel.shows("You have the controls", ".holder");
  await panel.shows("Interrupted", ".ending");
  await panel.lacks(".working, .step .icon-spinner");
  const [run] = await s.json(["history"]);
  assert.deepEqual([run.goal, run.outcome], ["Open a pink window", "interrupted"]);
  await panel.shows(`Run ${run.id}`, ".ending");

  await panel.shows("F8 leaves the screen", ".hint");
  for (const key of ["b", "y", "Tab", "m", "e", "Enter"]) await panel.keyboard.press(key);
  await eventually(() => Deno.readTextFileSync(`${s.home}/desktop/home/typed`) === "by\tme\n");
  await panel.keyboard.press("F8");
  await panel.tabBackTo("Hand back");
  await panel.keyboard.press("Enter");
  await panel.shows("Nobody has the controls", ".holder");

  await panel.say("Carry on");
  await panel.shows("Finished", ".ending");
  await panel.shows("Proven by the model's check\nThe window is open", ".claim");
  await panel.shows("% of context · $", ".usage");

  await panel.press("New conversation");
  await panel.lacks(".person, .usage");
  await panel.press("Past conversations");
  await panel.press("Open a pink window");
  await panel.shows(`Interrupted\nRun ${run.id}`, ".ending");
  assert.match((await panel.texts(".ending")).at(-1), /^Finished\nRun 2\n.*\n\$[\d.]+$/s);
  await panel.page.locator(".thumbnail").click();
  await panel.page.waitForFunction(() => document.querySelector("dialog[open] img")?.naturalWidth > 600);
  await panel.keyboard.press("Escape");
  await panel.press("Export");
  await panel.press("Markdown");
  const [{ id }] = await s.json(["history"]);
  assert.equal(
    await panel.downloaded(`warrant-${id}.md`),
    (await s.warrant(["export", id, "--conversation"].map(String))).stdout,
  );
  await panel.press("Continue this conversation");
  await panel.page.waitForSelector("#message");
  await panel.shows("Carry on", ".person");
  assert.deepEqual(panel.problems, []);
});

Deno.test("the page, with a stand-in runtime", async (test) => {
  await using s = new Scratch();
  const agent = await startDesktop(s, ["--read", s.folder("shared")]);
  const panel = await openPanel(s, await panelAddress(s));
  const { page, keyboard } = panel;
  let runtime;

  /** Starts a conversation, and gives a way to answer in it. */
  async function exchange(text) {
    await panel.press("New conversation");
    await panel.say(text);
    const { chat } = await runtime.next("say", (said) => said.text === text);
    return Object.assign((...messages) => runtime.send(...messages.map((message) => ({ chat, ...message }))), { chat });
  }

  await test.step("says what to do when there is no runtime, or no model", async () => {
    await panel.shows("Run warrant serve in a terminal", ".obstacle");
    runtime = await connectRuntime(s, { ready: false });
    await panel.shows("No model is set", ".obstacle");
    await panel.shows("type /connect", ".obstacle");
    await runtime.send({ t: "status", ...STATUS, mode: "no-desktop" });
    await panel.lacks(".obstacle");
    await panel.shows("taking the controls does not stop it", ".hint");
    await runtime.send({ t: "status", ...STATUS });
    await panel.shows("takes the controls and stops the run", ".hint");
  });

  await test.step("works with only the protocol's own fields, and can steer and stop", async () => {
    const tell = await exchange("plain");
    await tell({ t: "step", tool: "list_windows", detail: "{}" }, {
      t: "progress",
      kind: "result",
      detail: "2 windows",
    });
    await panel.shows("2 windows", ".step");
    await panel.say("faster");
    assert.equal((await runtime.next("say", ({ text }) => text === "faster")).chat, tell.chat);
    await panel.press("Stop");
    assert.equal((await runtime.next("cancel")).chat, tell.chat);
    await tell({ t: "delta", text: "Two." }, { t: "done", text: "Two.", in_toks: 3100, stopped_by: "stopped" });
    await panel.shows("3,100 in", ".ending[data-outcome=interrupted]");
    assert.deepEqual(await panel.texts(".agent"), ["Two."]);

    const again = await exchange("another");
    assert.notEqual(again.chat, tell.chat);
    await again({ t: "delta", text: "No credit." }, { t: "failed", text: "No credit." });
    await panel.shows("No credit.", ".ending[data-outcome=failed]");
    assert.deepEqual(await panel.texts(".agent, .step"), []);
  });

  await test.step("streams markdown, follows its end, and keeps it and a draft over a reload", async () => {
    const tell = await exchange("stream");
    await tell({ t: "stream", text: "dropped" }, { t: "stream" }, { t: "stream", text: "A **bo" });
    await panel.shows("A **bo", ".agent");
    await keyboard.type("draft");
    await page.reload();
    await tell({ t: "stream", text: `ld** list:\n${"\n- item".repeat(80)}` });
    await panel.shows("bold", ".agent strong");
    assert.equal(await page.$eval("#message", ({ value }) => value), "draft");
    await page.$eval("#message", (box) => box.select());
    await keyboard.press("Backspace");
    await page.waitForFunction(() => {
      const { scrollTop, scrollHeight, clientHeight } = document.querySelector(".scroller");
      return scrollTop > 0 && scrollHeight - scrollTop - clientHeight < 2;
    });
    await tell({ t: "delta", text: "Whole." }, { t: "done", text: "Whole." });
    await panel.shows("Finished", ".ending");
    assert.deepEqual(await panel.texts(".agent"), ["Whole."]);
  });

  await test.step("text stays text, and nothing in it is fetched", async () => {
    const markup = `<img src="x" onerror="document.title='run'"><script>document.title='run'</script>`;
    const picture = `${new URL(page.url()).origin}/picture.png`;
    const tell = await exchange(markup);
    await tell(
      { t: "step", tool: markup, detail: '{"command":"ls \u202egpj.sh"}', step: "1" },
      { t: "progress", kind: "result", detail: markup, step: "1", denial: "policy" },
      { t: "progress", kind: "proof", claims: [{ claim: markup, by: "user", passed: false, lines: [markup] }] },
      { t: "delta", text: `${markup}\n\n[run](javascript:void(0)) ![see](${picture}) [bank](https://other.invalid/a)` },
      { t: "delta", text: ">".repeat(20_000) },
      { t: "delta", text: `**unread** ${"*a ".repeat(10_000)}` },
      { t: "done" },
    );
    await panel.shows("Finished", ".ending");
    for (const place of [".person", ".step", ".claim", ".agent", ".chat h2"]) await panel.shows(markup, place);
    await panel.shows("ls \\u{202e}gpj.sh", ".step");
    await panel.shows("**unread** *a", ".agent");
    await panel.shows("policy", ".step .tag");
    await panel.shows("Not proven by your check", ".claim");
    assert.deepEqual(await panel.texts("body :is(img, script)"), []);
    assert.deepEqual(
      await page.$$eval("a", (links) => links.map(({ href, innerText }) => [href, innerText])),
      [picture, "https://other.invalid/a"].map((address) => [address, address]),
    );
    assert(!panel.requested.includes(picture));
    assert.equal(await page.title(), "Warrant");
    await panel.press("New conversation");
  });

  await test.step("a prompt is answered on purpose, and never by typing on", async () => {
    const asking = agent.ok("ask_human", { question: "Which <b>one</b>?", options: ["red", "blue"] });
    await panel.shows("Which <b>one</b>?", ".prompt");
    await page.waitForSelector(".prompt .choices button:enabled");
    for (const key of ["Space", "Enter", "Escape", "Backspace"]) await keyboard.press(key);
    assert.equal(await panel.focused(), "Message");
    await panel.tabBackTo("blue");
    await keyboard.press("Enter");
    assert.equal((await asking).answer, "blue");
    await panel.lacks(".prompt");
    assert.equal(await panel.focused(), "Message");

    await panel.tabBackTo("The desktop's screen");
    await keyboard.press("Enter");
    await panel.shows("You have the controls", ".holder");
    const refused = agent.call("request_control");
    await panel.press("Keep them");
    assert.match((await refused).text, /said no/);
    await panel.lacks(".prompt");
    const granted = agent.call("request_control");
    await panel.press("Hand them over");
    await granted;
    await panel.shows("The agent has the controls", ".holder");

    const careful = await connect(s);
    await careful.request("sentineldesk/policy", { level: "approve" });
    for (const [choice, denial] of [["Refuse", "approval"], ["Allow once", undefined]]) {
      const running = careful.call("run_command", { command: "echo approved" });
      await panel.shows("echo approved", ".prompt");
      await panel.press(choice);
      assert.equal((await running).denial, denial);
      await panel.lacks(".prompt");
    }
  });

  await test.step("a host that needs a yes is put to the page", async () => {
    const fetching = agent.output("curl -s http://no.test/ || true");
    await panel.shows("could send it the shared files", ".prompt h3");
    await panel.shows("no.test", ".prompt .asked");
    await panel.press("Refuse");
    assert.match(await fetching, /got a no/);
    await panel.lacks(".prompt");
  });

  await test.step("slash commands and the model picker work from the keyboard, and a key goes nowhere", async () => {
    await panel.say("/connect far made-up-key");
    await panel.shows("Keys are never entered in the browser", ".notice");
    await keyboard.type("/ti");
    await panel.shows("tidy up", "[role=option][aria-selected=true]");
    await keyboard.press("Tab");
    await keyboard.type("the desk\n");
    assert.equal((await runtime.next("command", ({ kind }) => kind === "sweep")).text, "the desk");
    assert.doesNotMatch(JSON.stringify(runtime.heard), /made-up-key/);

    await keyboard.type("/mo\n");
    await panel.shows("dear", "dialog button:disabled");
    await panel.shows("run warrant in a terminal", "dialog");
    await keyboard.type("big");
    await keyboard.press("Tab");
    await keyboard.press("Enter");
    assert.equal((await runtime.next("command", ({ kind }) => kind === "model")).text, "near/org/big");
    await panel.lacks("dialog[open]");
    assert.equal(await panel.focused(), "Message");
  });

  await test.step("a window that is not known gets no percentage, and the estimate stays apart", async () => {
    const tell = await exchange("figures");
    const models = [{ provider: "near", model: "small", turns: 2, tokens: { input: 9000, output: 40 }, cost: "$?" }];
    await tell({ t: "status", ...STATUS, meter: { measured: 4500, estimated: 120, models, cost: "$?" } }, {
      t: "done",
    });
    await panel.press("4,500 tokens · $?");
    await panel.shows("+~120", "dialog");
    assert.deepEqual(await panel.texts("progress"), []);
    await keyboard.press("Escape");
  });

  await test.step("a past conversation can be renamed, and is forgotten only after a second yes", async () => {
    await panel.press("Past conversations");
    await runtime.next("sessions");
    await runtime.send({ t: "sessions", list: [{ id: 9, title: "Now", live: true }, { id: 7, title: "Before" }] });
    await page.locator(".history li:nth-child(2) [aria-label=Rename]").click();
    await keyboard.type("Better\n");
    const { session, text } = await runtime.next("rename");
    assert.deepEqual([session, text], [7, "Better"]);
    await panel.press("Forget");
    await panel.shows("Forget “Before”?");
    assert.equal(await panel.focused(), "Cancel");
    assert(!runtime.heard.some(({ t }) => t === "forget"));
    await panel.press("Forget");
    const forgotten = await runtime.next("forget");
    assert.deepEqual([forgotten.session, forgotten.all], [7, undefined]);
    await runtime.send({ t: "progress", kind: "notice", detail: "It is in use." });
    await panel.shows("It is in use.", ".chat footer");
    await panel.press("Back");
  });

  await test.step("follows the system's theme and the runtime's language, until another is chosen", async () => {
    const ground = () => page.$eval("html", (root) => getComputedStyle(root).backgroundColor);
    const light = await ground();
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    assert.notEqual(await ground(), light);
    await panel.press("Switch to light");
    await runtime.send({ t: "status", ...STATUS, language: "es" });
    await panel.shows("El agente tiene los controles");
    await page.select("select", "pt");
    await page.reload();
    await panel.shows("O agente está com os controles");
    assert.deepEqual([await ground(), await page.$eval("html", ({ lang }) => lang)], [light, "pt"]);
  });

  await test.step("all of it fits a narrow window", async () => {
    await page.setViewport({ width: 400, height: 720 });
    const asking = agent.call("ask_human", { question: "long".repeat(900) });
    await page.waitForSelector(".prompt");
    const outside = () =>
      page.$$eval(
        ".holder, .bar button, select, canvas, .prompt, #message, .composer button",
        (parts) =>
          parts.filter((part) => {
            const { left, right, top, bottom, width } = part.getBoundingClientRect();
            return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight || width < 20;
          }).map((part) => part.outerHTML),
      );
    await eventually(async () => (await outside()).length === 0);
    await page.locator(".prompt input").fill("curta");
    await panel.press("Responder");
    assert.equal((await asking).value.answer, "curta");
    await page.select("select", "en");
  });

  await test.step("nothing so far broke the content policy, and it says when the runtime or the desktop goes", async () => {
    await exchange("last");
    runtime.socket.destroy();
    await panel.shows("The agent is no longer connected.", ".ending");
    assert.deepEqual(panel.problems, []);
    await s.warrant(["desktop", "stop"]);
    await panel.shows("The desktop has gone", ".holder");
    await panel.shows("Run warrant serve again", ".stage");
  });
});

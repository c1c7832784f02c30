import assert from "node:assert/strict";
import { once } from "node:events";
import { createConnection } from "node:net";
import x11 from "x11";
import { Admission } from "../src/desktop/panel/admission.ts";
import { alteredBuild } from "./support/altered_build.ts";
import { connect, startDesktop } from "./support/desktop.ts";
import { connectRuntime, panelAddress, request, rfb, visit } from "./support/panel.ts";
import { eventually, exists, pause, Scratch } from "./support/scratch.ts";

const KEY = ["sk", "ant", "api03", "MadeUp0123456789abcdefghijKLMNOP"].join("-");
const status = (s) => s.json(["desktop", "status"]);
const refused = (socket) => assert.rejects(once(socket, "open"), /403/);
const DIGEST = "ab".repeat(32);

Deno.test("who may come in", async (t) => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const [mine, other] = [await visit(s), await visit(s)];

  await t.step("a token works once, and becomes a cookie for a secret folder", async () => {
    assert.match(
      (await s.warrant(["desktop", "status"])).stdout,
      /Panel: +http:\/\/127\.0\.0\.1:\d+\/\?token=\w{32}\n/,
    );
    assert.equal(mine.reply.status, 200);
    assert.match(mine.base.href, /:\d+\/\w{32}\/$/);
    assert(mine.reply.headers["set-cookie"][0].endsWith(`; Path=${mine.base.pathname}; HttpOnly; SameSite=Strict`));
    assert.match((await mine.get("")).text, /panel\.js/);
    for (const url of [mine.address, `${mine.base.origin}/?token=wrong`, mine.base.origin]) {
      const { status, text, headers } = await request(url);
      assert.deepEqual([status, headers["set-cookie"]], [403, undefined]);
      assert.match(text, /warrant desktop status/);
    }
  });

  await t.step("neither the cookie nor the folder is enough alone", async () => {
    for (const cookie of ["", "warrant-panel=wrong", other.headers.cookie]) {
      for (const path of ["", "panel.js", `image/${DIGEST}`]) {
        assert.equal((await mine.get(path, { cookie })).status, 403);
      }
      await refused(mine.dial("room", { cookie }));
    }
    for (const path of ["/", "/panel.js"]) assert.equal((await mine.get(path)).status, 403);
    await refused(mine.dial("/room"));
    await refused(mine.dial("screen?seat=wrong"));
    assert.equal((await mine.get("", { cookie: `warrant-panel=planted; ${mine.headers.cookie}` })).status, 200);
  });

  await t.step("another Host or Origin is refused, and does not spend a token", async () => {
    const address = await panelAddress(s);
    const strangers = [
      { host: `rebound.example:${mine.base.port}` },
      { host: "127.0.0.1" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ];
    for (const headers of strangers) {
      assert.equal((await request(address, headers)).status, 403);
      assert.equal((await mine.get("", headers)).status, 403);
      await refused(mine.dial("room", headers));
    }
    await refused(mine.dial("room", { origin: "" }));
    assert.equal((await mine.get("panel.js", { "sec-fetch-site": "same-site" })).status, 403);
    assert.equal((await request(address, {}, "HEAD")).status, 405);
    assert.equal((await request(address, { "sec-fetch-site": "cross-site" })).status, 200);
  });

  await t.step("every answer carries the content policy", async () => {
    const replies = [mine.reply, ...await Promise.all(["", "panel.js", "nothing", "/"].map((path) => mine.get(path)))];
    assert.deepEqual(replies.map(({ status }) => status), [200, 200, 200, 404, 403]);
    for (const { headers } of replies) {
      assert.match(
        headers["content-security-policy"],
        /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      );
      assert.doesNotMatch(headers["content-security-policy"], /unsafe/);
      const others = ["x-content-type-options", "referrer-policy", "cache-control"].map((name) => headers[name]);
      assert.deepEqual(others, ["nosniff", "no-referrer", "no-store"]);
    }
  });

  await t.step("it listens on loopback only, and the sandbox reaches none of it", async () => {
    const port = Number(mine.base.port).toString(16).toUpperCase().padStart(4, "0");
    const listening = Deno.readTextFileSync("/proc/net/tcp").match(new RegExp(`\\w+(?=:${port} 0+:0000 0A)`, "g"));
    assert.deepEqual(listening, ["0100007F"]);
    assert.equal(Deno.statSync(`${s.home}/run/sentineldesk-agent.sock`).mode & 0o777, 0o600);
    assert.match((await desktop.sh(`: </dev/tcp/127.0.0.1/${mine.base.port}`)).stderr, /refused/);
    // Only the way to the proxy, 127.0.0.1:3128.
    assert.equal(await desktop.output("awk 'FNR > 1 { print $2 }' /proc/net/tcp*"), "0100007F:0C38");
    const sockets = await desktop.output("find / \\( -path /proc -o -path /usr \\) -prune -o -type s -print; true");
    const itsOwn = /^(\/tmp\/\.X11-unix\/(X0|s)|\/tmp\/\.buses\/(session|accessibility)|\/run\/warrant\/assets\/[dp])$/;
    assert.deepEqual(sockets.split("\n").filter((path) => !itsOwn.test(path)), []);
    assert.equal(await desktop.output("cat /proc/*/{environ,cmdline} | grep -ac 'toke[n]='; true"), "0");
  });

  await t.step("what the sandbox puts in place of the screen's socket is never dialled", async () => {
    await desktop.output(`ln -s ${s.home}/run/own.sock /tmp/.X11-unix/v`);
    assert.deepEqual((await (await mine.page()).screen()).size, [1280, 800]);
  });

  await t.step("an overlong message closes a page, and a malformed one is ignored", async () => {
    const page = await mine.page();
    for (const text of ["{", "null", '{"t":"stop"}', '{"t":"say"}']) page.socket.send(text);
    await page.take();
    page.send({ t: "say", chat: "c", text: "x".repeat(300_000) });
    await page.closed;
    await eventually(async () => (await status(s)).controller === "nobody");
  });
});

Deno.test("tokens expire, and only the newest are kept", () => {
  const admission = new Admission();
  const tokens = Array.from({ length: 65 }, () => admission.newToken());
  assert.deepEqual(tokens.slice(0, 2).map((token) => Boolean(admission.redeem(token))), [false, true]);
  const { now } = Date;
  using _clock = { [Symbol.dispose]: () => Date.now = now };
  Date.now = () => now() + 3_601_000;
  assert.equal(admission.redeem(tokens[2]), undefined);
});

Deno.test("the screen and the controls", async (t) => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const browser = await visit(s);
  const [first, second] = [await browser.page(), await browser.page()];
  const [screen, secondScreen] = [await first.screen(), await second.screen()];
  const pointer = async () => {
    const { x, y } = await desktop.ok("get_mouse_position");
    return [x, y];
  };
  // X itself is the witness.
  const stream = createConnection(`${s.home}/run/x/X0`);
  s.use({ [Symbol.asyncDispose]: () => once(stream.destroy(), "close") });
  const { client, screen: [{ root }] } = await new Promise((resolve) =>
    x11.createClient({ stream, display: ":0", auth: { name: "", data: "" } }, (_, display) => resolve(display))
      .on("error", () => {})
  );
  const ask = (name, ...args) => new Promise((resolve) => client[name](...args, (_, value) => resolve(value)));
  /** Shift is 1, Control 4 and the first button 256. */
  const held = async () => (await ask("QueryPointer", root)).keyMask;
  const clipboardOwner = async () => ask("GetSelectionOwner", await ask("InternAtom", false, "CLIPBOARD"));
  const input = [rfb.key(0xffe1, true), rfb.scancodeKey(0xffe3, 0x1d, true), rfb.pointer(30, 40, 1)];

  await t.step("without the controls a viewer only watches", async () => {
    const before = await pointer();
    await screen.says(...input, rfb.clipboard("pasted"), rfb.resize(640, 480));
    await second.take();
    await screen.says(...input, rfb.clipboard("pasted"));
    assert.deepEqual([await pointer(), await held(), await clipboardOwner()], [before, 0, 0]);
  });

  await t.step("with them its input counts, however it is cut up, and it still cannot resize or paste", async () => {
    await first.take();
    await second.sees("another");
    for (const byte of input.flat()) screen.send([byte]);
    await screen.says(rfb.clipboard("pasted"), rfb.resize(640, 480));
    assert.deepEqual([await pointer(), await held()], [[30, 40], 261]);
    assert.equal(await clipboardOwner(), 0);
    assert.equal((await ask("GetGeometry", root)).width, 1280);
  });

  await t.step("nothing stays down when the controls move, or their page closes", async () => {
    await second.take();
    await eventually(async () => await held() === 0);
    await secondScreen.says(...input);
    assert.equal(await held(), 261);
    second.socket.close();
    await Promise.all([secondScreen.closed, first.sees("nobody"), eventually(async () => await held() === 0)]);
  });

  await t.step("a message that the filter cannot follow closes the screen", async () => {
    for (const message of [[250, 0, 1, 2], [255, 1, ...Array(10).fill(0)], [6, 0, 0, 0, 127, 0, 0, 0]]) {
      const viewer = await first.screen();
      viewer.send(message);
      await viewer.closed;
    }
  });

  await t.step("taking the controls stops the agent, whose prompts are answered here", async () => {
    await desktop.ok("request_control");
    await first.sees("agent");
    await first.take();
    assert.equal((await desktop.call("mouse_move", { x: 1, y: 1 })).denial, "room");
    const asking = desktop.ok("request_control");
    const { prompt } = await first.next("room", ({ prompt }) => prompt?.kind === "controls");
    first.send({ t: "answer", prompt: prompt.id, answer: "yes" });
    await Promise.all([asking, first.sees("agent")]);
  });
});

Deno.test("the chat link", async (t) => {
  await using s = new Scratch();
  await startDesktop(s);
  const browser = await visit(s);
  const [page, other] = [await browser.page(), await browser.page()];
  const thread = ({ heard }) => heard.filter(({ t }) => !["seat", "link", "room"].includes(t));
  let runtime;

  await t.step("nothing is queued for an absent runtime", async () => {
    assert.deepEqual(await page.next("link"), { t: "link", busy: false });
    page.send({ t: "say", chat: "c0", text: "anyone?" });
    assert.equal((await page.next("failed")).chat, "c0");
    runtime = await connectRuntime(s, { models: null, commands: [{ name: "/key", local: true }, { name: "/stop" }] });
    assert.deepEqual([runtime.welcome.protocol, runtime.welcome.features], [1, ["warrant"]]);
    const { status: shown } = await page.next("link", ({ status }) => status);
    assert.deepEqual([shown.ready, shown.models, shown.commands], [true, [], [{ name: "/stop" }]]);
    assert.equal((await status(s)).chatting, true);
  });

  await t.step("a page that comes in mid-run is shown the run so far", async () => {
    page.send({ t: "say", chat: "c1", text: "/key sk-made-up" });
    assert.match((await page.next("progress")).detail, /only in a terminal/);
    for (const text of [` ${KEY}\n`, `ANTHROPIC_API_KEY=${KEY}`, `my key is ${KEY}, thanks`, "/login made-up"]) {
      page.send({ t: "say", chat: "c1", text });
      assert.match((await page.next("progress")).detail, /not sent, shown or kept/);
    }
    page.send({ t: "pty.open", term: "t" });
    page.send({ t: "say", chat: "c1", text: " open a terminal\n" });
    assert.equal((await runtime.next("say")).text, "open a terminal");
    assert.deepEqual(runtime.heard.map(({ t }) => t), ["welcome", "transcript", "say"]);
    runtime.socket.write("\nnot json\n");
    runtime.send(
      { t: "unheard-of" },
      { t: "delta", chat: "c1", text: 7 },
      { t: "stream", chat: "c1", text: "Open" },
      { t: "delta", chat: "c1", text: "Opening." },
      { t: "step", chat: "c1", tool: "terminal_open", extra: true },
      { t: "stream", chat: "c1", text: "It is " },
      { t: "stream", chat: "c1", text: "open" },
    );
    await other.next("stream", ({ text }) => text === "open");
    const late = await browser.page();
    assert.doesNotMatch(JSON.stringify([page.heard, other.heard, late.heard]), /made-?up/i);
    assert.deepEqual(thread(late).map(({ at: _, ...message }) => message), [
      { t: "said", chat: "c1", text: "open a terminal", fresh: true },
      { t: "delta", chat: "c1", text: "Opening." },
      { t: "step", chat: "c1", tool: "terminal_open", detail: "", turn: 0 },
      { t: "stream", chat: "c1", text: "It is open" },
    ]);
    assert.equal((await late.next("link")).busy, true);
  });

  await t.step("another id steers a run, and starts a new thread after it", async () => {
    other.send({ t: "say", chat: "c2", text: "and quickly" });
    assert.equal((await page.next("said", ({ chat }) => chat === "c2")).fresh, false);
    runtime.send({ t: "done", chat: "c1" }, { t: "done", chat: "c2" });
    await page.next("done", ({ chat }) => chat === "c2");
    assert.equal((await (await browser.page()).next("link")).busy, false);
    page.send({ t: "say", chat: "c3", text: "something else" });
    await runtime.next("say", ({ chat }) => chat === "c3");
    assert.deepEqual(thread(await browser.page()).map(({ text }) => text), ["something else"]);
  });

  await t.step("an export or a past conversation goes only to the page that asked", async () => {
    page.send({ t: "export", session: 4 });
    page.send({ t: "transcript", session: 4 });
    await runtime.next("transcript", ({ session }) => session === 4);
    runtime.send({ t: "export", session: 4, document: "# 4" }, { t: "transcript", session: 4 }, { t: "sessions" });
    await Promise.all([page.next("export"), page.next("transcript"), other.next("sessions")]);
    assert.deepEqual(other.heard.filter(({ session }) => session), []);
  });

  await t.step("a screenshot is served, and nothing that could run", async () => {
    for (const [mimeType, expected] of [["image/png", 200], ["image/svg+xml", 404], [undefined, 404]]) {
      const fetching = browser.get(`image/${DIGEST}`);
      runtime.send({ t: "image", digest: (await runtime.next("image")).digest, mimeType, data: btoa("picture") });
      const { status, text, headers } = await fetching;
      assert.equal(status, expected);
      if (status === 200) assert.deepEqual([text, headers["content-type"]], ["picture", mimeType]);
    }
    assert.equal((await browser.get("image/config.json")).status, 404);
  });

  await t.step(
    "a runtime that stops reading is not queued for without end, and is heard again afterwards",
    async () => {
      runtime.socket.pause();
      for (let sent = 0; sent < 400; sent++) page.send({ t: "rename", text: "x".repeat(10_000) });
      page.send({ t: "say", chat: "unheard", text: "hello?" });
      await page.next("failed", ({ chat }) => chat === "unheard");
      runtime.socket.resume();
      await eventually(() => {
        page.send({ t: "cancel" });
        return runtime.heard.some(({ t }) => t === "cancel");
      });
      assert(runtime.heard.filter(({ t }) => t === "rename").length < 400);
    },
  );

  await t.step("the newest runtime wins, and the open exchange fails", async () => {
    const evicted = runtime;
    runtime = await connectRuntime(s, { model: "newer" });
    await Promise.all([evicted.closed, other.next("failed", ({ chat }) => chat === "c3")]);
    assert.equal((await other.next("link", ({ status }) => status?.model === "newer")).busy, false);
  });

  await t.step("a page that stops reading is dropped, and an overlong line drops the runtime", async () => {
    await Promise.all(browser.pages.map((open) => open[Symbol.asyncDispose]()));
    const slow = await browser.page();
    slow.socket.pause();
    const title = "x".repeat(3 << 20);
    await eventually(async () => {
      await runtime.send(...Array(4).fill({ t: "sessions", list: [{ title }] }));
      return (await status(s)).viewers === 0;
    });
    runtime.send({ t: "delta", text: title + title });
    await runtime.closed;
  });
});

Deno.test("a runtime or an open page keeps the desktop up, and nothing is left afterwards", async () => {
  await using s = new Scratch();
  const staysUp = async () => {
    await pause(2400);
    assert((await status(s)).running);
  };
  const desktop = await startDesktop(s, ["--idle", "2"]);
  const runtime = await connectRuntime(s);
  desktop.socket.destroy();
  await staysUp();
  const browser = await visit(s);
  const page = await browser.page();
  runtime.socket.destroy();
  await staysUp();
  page.socket.close();
  await eventually(() => !exists(`${s.home}/run/desktop.json`));
  assert.deepEqual([...Deno.readDirSync(`${s.home}/run`)].map(({ name }) => name), ["desktop.lock"]);
  await assert.rejects(browser.get(""), /ECONNREFUSED|ECONNRESET/);
});

Deno.test("a crash of the panel frees the controls, spares the desktop, and is told by its status", async () => {
  await using s = new Scratch();
  const bug = `{ const { parse } = JSON; JSON.parse = (text) => {
    if (text.includes("meet the bug")) setTimeout(() => { throw new Error("a bug"); });
    return parse(text);
  }; }`;
  assert.equal((await s.warrant(["desktop", "start"], alteredBuild(s, "panel", (code) => bug + code))).code, 0);
  const [agent, runtime, browser] = [await connect(s), await connectRuntime(s), await visit(s)];
  const page = await browser.page();
  await page.take();
  page.send({ t: "say", chat: "c1", text: "meet the bug" });
  await Promise.all([page.closed, runtime.closed]);
  await eventually(async () => (await status(s)).controller === "nobody");
  assert.match(await agent.output("echo alive"), /alive/);
  const { panel, chatting, viewers } = await status(s);
  assert.deepEqual([panel, chatting, viewers], [undefined, false, 0]);
  assert.match((await s.warrant(["desktop", "status"])).stdout, /not answering; stop the desktop/);
  await s.warrant(["desktop", "stop"]);
  await startDesktop(s);
  await (await visit(s)).page();
});

Deno.test("a home too long for the chat socket still has its screen, and says why there is no chat", async () => {
  await using s = new Scratch();
  s.home = s.env.WARRANT_HOME = `${s.dir}/`.padEnd(94, "h");
  await startDesktop(s);
  assert.match((await s.warrant(["desktop", "status"])).stdout, /Chat: +off.*WARRANT_HOME/);
  assert.deepEqual((await (await (await visit(s)).page()).screen()).size, [1280, 800]);
});

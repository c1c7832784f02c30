// The browser's tools, on real Chromium in the real desktop.
import assert from "node:assert/strict";
import { eventually, Scratch } from "./support/scratch.ts";
import { SITE, startBrowsing } from "./support/web_app.ts";

const HARD_TEXT = `Zoë "ñ" 日本語 👩‍👩‍👧 עברית é <b>\\ .`;

Deno.test("the browser", async (t) => {
  await using s = new Scratch();
  s.config({ desktop: { network: { listedOnly: true } } });
  const { desktop, ok, fails, goto, click, value, ref } = await startBrowsing(s);
  const type = (selector, text, more) => ok("type", { selector, text, ...more });
  const askApp = (path) => desktop.output(`curl -s ${SITE}${path}`);

  await t.step("opens on a pipe, with its own sandbox, in a window that fits", async () => {
    assert.match(await fails("text"), /not open. Call browser_open/);
    assert.match(await ok("open", { url: "localhost:8000/form" }), /^Now at t1 "form" http:\/\/localhost:8000\/form/);
    const listening = await desktop.output(`awk '$4 == "0A" { print $2 }' /proc/net/tcp /proc/net/tcp6`);
    assert.deepEqual(listening.split("\n").map((entry) => parseInt(entry.split(":")[1], 16)).sort(), [3128, 8000]);
    assert.match(await desktop.output(`grep Seccomp: /proc/$(pgrep -nf 'type=rendere[r]')/status`), /2$/);
    const [{ x, y, w, h }, ...others] = await desktop.ok("list_windows").then((all) =>
      all.filter((w) => /chrom/i.test(w.class))
    );
    assert(x >= 0 && y >= 0 && x + w <= 1280 && y + h < 800 && others.length === 0);
  });

  await t.step("reads what is visible, and never a password", async () => {
    const outline = await ok("outline");
    assert.match(outline, /^# Order\n\[e\d+ textbox "Name" = "old" required\]$/m);
    assert.match(outline, /select "Size" = "Small" of Small \| Large \| Huge\]/);
    assert.match(outline, /^Plums \| \[e\d+ button "Drop"\]$/m);
    assert.match(outline, /button "Off" disabled.*clickable "Far"/s);
    const text = await ok("text");
    assert.match(text, /^Order\nName old\nSecret ••••\n/);
    assert.doesNotMatch(outline + text + await ok("text", { selector: "#secret" }), /hunter2|Unseen|Folded/);
    assert.equal(await ok("text", { selector: "tr" }), "Pears | Drop\nPlums | Drop");
    assert.match(await ok("text", { max_chars: 3, offset: 1 }), /^rde\n\[\d+ more characters: go on with offset 4/);
    assert.match(await ok("outline", { find: "pears" }), /^t1 .*\nPears .*$/);
    assert.match(await ok("outline", { max_chars: 10 }), /Order\n\[\d+ more lines: go on with offset 1/);
    assert.equal(await ok("outline"), outline);
  });

  await t.step("types exactly, with real events, or says why not", async () => {
    await type(await ref('"Name"'), HARD_TEXT);
    assert.equal(await value("document.forms[0].name.value"), HARD_TEXT);
    assert.deepEqual(new Set(await value("events")), new Set(["inputtrue", "keyuptrue"]));
    assert(await value("outerHeight - innerHeight") < 110, "a bar takes room from the page");
    const lines = `${HARD_TEXT}\n\n  two\tthree`;
    await type("#notes", lines);
    assert.equal(await value("notes.value"), lines);
    await type("#editor", "one\n\ntwo  é");
    assert.match(await ok("text", { selector: "#editor" }), /^one\n+two\s+é$/);
    await type("#notes", "é😀\n".repeat(3000));
    assert.equal(await value("notes.value.length"), 12_000);
    await type("#notes", "");
    await desktop.ok("type_text", { text: "keys" });
    await ok("wait_for", { selector: "#notes", text: "keys" });
    await type("#notes", "");
    await type("#day", "2030-12-31");
    assert.deepEqual(await value("[notes.value, day.value]"), ["", "2030-12-31"]);
    assert.doesNotMatch(await type("#secret", "swordfish") + await ok("outline"), /swordfish/);
    const refusals = [
      ["#code", "12345", /now holds "123"/],
      ["#name", "a\nb", /one line/],
      ["#name", "a\ud800", /did not take/],
      ["#fixed", "a", /read-only/],
      ["#day", "tomorrow", /2030-12-31/],
      ["#size", "Tiny", /Small \| Large/],
      ["#size", "Huge", /disabled/],
      ["h1", "a", /takes no text/],
    ];
    for (const [selector, text, why] of refusals) assert.match(await fails("type", { selector, text }), why);
  });

  await t.step("clicks only what a person could, and says what came of it", async () => {
    assert.match(await click("#far"), /New text: "Saved far"/);
    const refusals = [
      ["#off", /disabled/],
      ["#under", /covered by div#veil/],
      ["#unseen", /not visible/],
      ["#absent", /Nothing matches/],
      ["a:has-text(", /neither a CSS selector nor a ref/],
      [".drop", /Several.*\ne\d+ button "Drop"\ne\d+ /],
    ];
    for (const [selector, why] of refusals) assert.match(await fails("click", { selector }), why);
    const first = await ref('"Drop"');
    await click(first);
    assert.match(await fails("click", { selector: first }), /is gone/);
    assert.equal(await ok("text", { selector: "table" }), "Plums | Drop");
  });

  await t.step("sends a form, and goes back, where the old refs are dead", async () => {
    const name = await ref('"Name"');
    assert.match(await click(await ref('checkbox "Gift"')), /It is checked/);
    await type("#size", "Large");
    assert.match(await type(name, "Ana", { submit: true }), /Now at t1 "thanks" \S+\?name=Ana&size=l&gift=on/);
    assert.match(await ok("goto", { url: "back" }), /"form"/);
    assert.match(await fails("type", { selector: name, text: "x" }), /is gone/);
    assert.match(await ok("goto", { url: "forward" }), /"thanks"/);
    assert.match(await fails("goto", { url: "forward" }), /no page/);
    assert.match(await ok("goto", { url: "reload" }), /"thanks"/);
  });

  await t.step("reaches into frames of any origin, and shadow trees", async () => {
    await goto("/frames");
    for (const place of ["nested", "same", "cross", "open", "closed"]) {
      await type(await ref(`Field of ${place}`), `é ${place}`);
      await click(await ref(`Button of ${place}`));
      assert.match(await ok("text"), new RegExp(`Text of ${place}\né ${place} Pressed ${place} true`));
    }
    for (const place of ["nested", "open"]) await type(`[aria-label="Field of ${place}"]`, "by CSS");
    assert.equal((await ok("text")).match(/by CSS/g).length, 2);
    await ok("eval", {
      expression: `document.body.insertAdjacentHTML("beforeend", "<div id=veil style='position:fixed;inset:0'>")`,
    });
    assert.match(await fails("click", { selector: await ref("Pressed cross") }), /covered by div#veil/);
  });

  await t.step("a page cannot tamper with what is read", async () => {
    await goto("/liar");
    assert.equal(await value("document.body.innerText"), "a lie");
    assert.equal(await ok("text", { selector: "p" }), "The truth");
    assert.match(await click("button"), /New text: "Pressed"/);
  });

  await t.step("dialogs are told and answered", async () => {
    await goto("/dialogs");
    assert.match(await click("#ask"), /^Clicked.*\nA dialog is open \(confirm\): "Sure\?"/);
    assert.match(await fails("text"), /browser_dialog/);
    assert.match(await ok("dialog", { accept: true }), /\(prompt\): "Who\?"/);
    assert.match(await ok("dialog", { accept: true, text: "Inês" }), /New text: "Inês"/);
    assert.match(await fails("dialog", { accept: true }), /No dialog/);
    await click("#guard");
    assert.match(await goto("/thanks"), /beforeunload/);
    assert.match(await ok("dialog", { accept: false }), /"dialogs"/);
    await goto("/thanks");
    assert.match(await ok("dialog", { accept: true }), /"thanks"/);
  });

  await t.step("new tabs are told, followed, switched and closed", async () => {
    await goto("/dialogs");
    assert.match(await click("#tab"), /New tab, now the current one: t2 "thanks"/);
    assert.match(await ok("tabs"), /^t1 "dialogs" \S+\nt2 "thanks" \S+ \(current\)$/);
    await desktop.ok("key_combo", { keys: "ctrl+1" });
    await eventually(async () => /^t1 .*current/.test(await ok("tabs")));
    assert.match(await ok("tab", { id: "t2" }), /Now at t2/);
    assert.match(await ok("tab", { id: "t2", close: true }), /Tab t2 closed.\nNow at t1/);
    assert.match(await fails("tab", { id: "t2" }), /no tab/);
    assert.match(await click("#loud"), /New tab.*t3.*"At once"/s);
    await ok("dialog", { accept: true });
    assert.equal(await ok("text"), "Loud");
    await ok("tab", { id: "t3", close: true });
    assert.match(await click("#popup"), /t4 "closing"/);
    assert.match(await click("button"), /Tab t4 closed.\nNow at t1/);
  });

  await t.step("downloads end as whole files, never over another", async () => {
    await goto("/files");
    await click("#report");
    await ok("downloads");
    await goto("/report");
    assert.match(await ok("downloads"), /Downloads\/report.csv \(4 bytes\).*\n.*Downloads\/report \(1\).csv/);
    assert.match(await click("#held"), /Still downloading held.txt/);
    await askApp("/open-gate");
    assert.match(await ok("downloads"), /held.txt \(5003 bytes\)/);
    assert.equal(await desktop.output("cd Downloads; ls; cat report.csv"), "held.txt\nreport (1).csv\nreport.csv\na,b");
  });

  await t.step("uploads go to an input or a chooser", async () => {
    await ok("upload", { selector: "#file", paths: ["~/Downloads/report.csv"] });
    await ok("wait_for", { selector: "#said", text: "a,b" });
    assert.match(await click("#pick"), /browser_upload/);
    const paths = ["Downloads/held.txt", "Downloads/report.csv"];
    await ok("upload", { selector: "#pick", paths });
    await ok("wait_for", { selector: "#said", text: "held.txt,report.csv" });
    assert.match(await fails("upload", { selector: "#file", paths }), /one file/);
    assert.match(await fails("upload", { selector: "#file", paths: ["absent"] }), /not a readable file/);
  });

  await t.step("waits for what comes and goes", async () => {
    await askApp("/shut-gate");
    await goto("/later");
    assert.match(await fails("wait_for", { selector: "#done", timeout_ms: 50 }), /not visible within 50 ms/);
    const waits = [ok("wait_for", { selector: "#done" }), ok("wait_for", { selector: "#spinner", state: "gone" })];
    await askApp("/open-gate");
    assert.match((await Promise.all(waits)).join(), /p#done "All done".*is gone/);
    await goto("/worker");
    await ok("wait_for", { selector: "p", text: "working" });
  });

  await t.step("evaluates, within a limit", async () => {
    const evaluate = (expression) => ok("eval", { expression });
    assert.equal(await evaluate("const a = await Promise.resolve(2); ({ a })"), '{"a":2}');
    assert.equal(await evaluate("Promise.resolve(document.querySelector('p').textContent)"), "Working");
    assert.match(await evaluate("'x'.repeat(1e5)"), /^x{20000}\n\[Cut/);
    assert.match(await fails("eval", { expression: "missing()" }), /ReferenceError: missing/);
    assert.match(await fails("goto", { url: "javascript:alert(1)" }), /not an http/);
  });

  await t.step("empty cells keep their columns, and a form that is not sent says why", async () => {
    const content = `<table><tr><th>Item<th>Owed<th>Paid<tr><td>Pear<td><td>3<tr><td> <td><td>5</table>
      <form onsubmit="event.preventDefault(); this.elements[0].value = ''; this.append('Sent')">
      <input type=email required aria-label=Mail><button>Send</button></form>`;
    await desktop.ok("write_file", { path: "owed.html", content });
    await ok("goto", { url: "~/owed.html" });
    assert.equal(await ok("text", { selector: "table" }), "Item | Owed | Paid\nPear | | 3\n| | 5");
    assert.match(await click("button"), /\nInvalid: input "Mail": Please fill out this field/);
    assert.match(await type("input", "ana", { submit: true }), /\nInvalid: input "Mail": .*'@'/);
    assert.doesNotMatch(await type("input", "ana@b.c", { submit: true }), /Invalid/);
    assert.match(await ok("wait_for", { text: "sent" }), /is visible/);
  });

  await t.step("says why a page did not load, and asks for no host of its own", async () => {
    assert.match(await goto("/absent"), /HTTP 404/);
    assert.match(await fails("goto", { url: "localhost:8001" }), /ERR_CONNECTION_REFUSED/);
    assert.match(await ok("goto", { url: "http://site.test" }), /403 Only listed hosts/);
    assert.match(await fails("goto", { url: "https://site.test" }), /403 Only listed hosts/);
    await desktop.ok("key_combo", { keys: "ctrl+t" });
    await desktop.ok("type_text", { text: "some words" });
    await eventually(async () => (await ok("tabs")).includes("\n"));
    assert.deepEqual([...new Set((await s.json(["desktop", "log"])).map(({ host }) => host))], ["site.test"]);
  });
});

// The widget tools, against real GTK applications and Chromium.
import assert from "node:assert/strict";
import { connect, startDesktop } from "./support/desktop.ts";
import { eventually, Scratch } from "./support/scratch.ts";

const PAGE = `<meta charset=utf-8><title>Shop</title><p>Read the <a href="#terms">terms</a> first.</p>
<form onsubmit="event.preventDefault(); document.title = [...new FormData(this).values()].join('|').replace(/\\s+/g, '+')">
<label>E-mail address * <input name=mail></label><br><span>Nick</span> <input name=nick value=old><br>
<label>Password <input type=password name=password></label> <label>Code <input maxlength=3></label><br>
<label>Size <select name=size><option>Small<option>Large</select></label>
<label><input type=checkbox name=wrap> Gift wrap</label> <label>Notes <textarea name=notes></textarea></label>
<fieldset><legend>Delivery</legend><label><input type=radio name=by value=post>Post</label>
<label><input type=radio name=by value=courier>Courier</label></fieldset>
<label>Home phone <input></label> <label>Work phone <input></label>
<button type=button onclick="out.textContent = 'Card declined'; item.textContent = 'Pears'">Pay</button>
<div role=alert id=out></div><ul><li id=item>Apples</ul><p hidden>Unseen</p>
<div style="height: 2000px"></div><label>Far <input name=far></label><button>Send</button></form>`;

async function widgetsOn(scratch) {
  const client = await startDesktop(scratch);
  await client.ok("request_control");
  const ref = async (query) => (await client.ok("ui_wait_for", { ...query, timeout_ms: 50_000 })).split(" ")[0];
  return {
    client,
    ref,
    launch: (command) => client.ok("launch_app", { command }),
    click: async (query, action = undefined) => client.ok("ui_click", { ref: await ref(query), action }),
    async fails(name, args, pattern) {
      const { denial, text } = await client.call(name, args);
      assert.equal(denial, "tool_error", text);
      assert.match(text, pattern);
    },
    written: (file) => eventually(async () => (await client.sh(`cat ${file}`)).stdout.trim()),
    async end(program) {
      await client.sh(`pkill -9 -x ${program}`);
      await eventually(async () => (await client.ok("list_windows")).length === 0);
    },
  };
}

Deno.test("widgets of GTK applications", async (t) => {
  await using scratch = new Scratch();
  const { client, ref, launch, click, fails, written, end } = await widgetsOn(scratch);
  let editor;

  await t.step("an application started at once is on the bus, which the sandbox cannot swap", async () => {
    await launch("mousepad");
    editor = await ref({ role: "text" });
    const tree = await client.ok("ui_tree");
    assert.match(tree, /^\w+ window "Untitled 1 - Mousepad".*\n {2}\w+ menu bar.*\n {4}\w+ menu "File" @\d+,\d+$/m);
    assert.doesNotMatch(tree, /Save As|panel|scroll/);
    assert.match(await client.ok("ui_tree", { limit: 2 }), /\n\d+ more left out/);
    assert.equal((await client.sh("test -e /tmp/.X11-unix/a")).exit_code, 1);
  });

  await t.step("text is set and read exactly, and a point gives the same ref", async () => {
    const text = "héllo\n\twörld 😀";
    await client.ok("ui_set_text", { ref: editor, text });
    assert.equal(await client.ok("ui_get_text", { ref: editor }), text);
    const [, x, y] = (await client.ok("ui_find", { text: "WÖRLD" })).match(/@(\d+),(\d+)/).map(Number);
    assert.match(await client.ok("ui_at_point", { x, y }), new RegExp(`^${editor} entry.*\\nin \\w+ window`));
    await fails("ui_set_text", { ref: await ref({ name: "File" }), text: "x" }, /takes no text/);
    await fails("ui_click", { ref: editor, action: "twirl" }, /no such action. It has: click/);
    assert.equal((await client.call("ui_set_text", { ref: editor, text: "a\0" })).denial, "bad_arguments");
  });

  await t.step("each connection has its own baseline", async () => {
    const other = await connect(scratch);
    assert.match(await client.ok("ui_diff"), /^Took note/);
    await client.ok("ui_set_text", { ref: editor, text: "kept" });
    assert.match(await other.ok("ui_diff"), /^Took note/);
    assert.match(await client.ok("ui_diff"), new RegExp(`^~ ${editor} entry = "kept".*\\(was entry = "héllo`, "m"));
    assert.match(await other.ok("ui_diff"), /^Nothing changed/);
  });

  await t.step("a menu opens a modal file chooser, which can be filled", async () => {
    await client.ok("ui_click", { ref: editor, action: "right" });
    await ref({ name: "Select All" });
    await click({ role: "menu", name: "File" });
    await fails("ui_click", { ref: await ref({ name: "Revert" }) }, /is disabled/);
    const saveAs = await ref({ name: "Save As" });
    await client.ok("ui_click", { ref: saveAs });
    await ref({ role: "dialog", name: "Save As" });
    await client.ok("wait_for_window", { match: "Save As" });
    await fails("ui_set_text", { ref: editor, text: "x" }, /behind the dialog "Save As"/);
    await fails("ui_click", { ref: saveAs }, /not on screen/);
    // A list of completions holds the pointer, and would swallow the click on Save.
    await client.sh("mkdir -p nook note");
    await client.ok("key_combo", { keys: "ctrl+a" });
    await client.ok("type_text", { text: "/home/desktop/./no" });
    await ref({ name: "nook/" });
    await client.ok("fill_form", { fields: { name: "/home/desktop/note.txt" }, submit: "Save" });
    assert.equal(await written("note.txt"), "kept");
    await client.ok("wait_for_window", { match: "note.txt" });
  });

  await t.step("tabs, spin buttons, combo boxes and check boxes", async () => {
    await click({ role: "menu", name: "Edit" });
    await click({ name: "Preferences" });
    await click({ role: "tab", name: "Editor" });
    await ref({ name: "Tab width" });
    await fails("fill_form", { fields: { "tab width": "999" } }, /takes a number from \d+ to \d+/);
    await fails("fill_form", { fields: { "tab mode": "none" } }, /It has: "Insert Tabs", "Insert Spaces"/);
    await client.ok("fill_form", { fields: { "tab width": "3", "Tab mode": "spaces", "automatic indentation": "on" } });
    const tree = await client.ok("ui_tree", { app: "Preferences", interactive: true });
    for (const line of ['"Tab width:" = "3"', '= "Insert Spaces"', 'indentation" checked']) {
      assert.ok(tree.includes(line), tree);
    }
  });

  await t.step("a ref does not outlive its application", async () => {
    await end("mousepad");
    await launch("mousepad");
    assert.notEqual(await ref({ role: "text" }), editor);
    await fails("ui_set_text", { ref: editor, text: "x" }, /has gone/);
    await fails("ui_get_text", { ref: "2/0/3" }, /never was/);
    await end("mousepad");
  });

  await t.step("a form is filled by where its labels stand, and is not submitted after a failure", async () => {
    await launch(
      "zenity --forms --add-entry='First name' --add-password=Key --add-combo=Hue --combo-values='Red|Green' > form",
    );
    await ref({ name: "OK" });
    await fails(
      "fill_form",
      { fields: { "first name": "Bo", Age: "3" }, submit: "OK" },
      /"Age" failed.*"First name".*Nothing was submitted/,
    );
    const filled = await client.ok("fill_form", { fields: { "First name:": "Ann", key: "s3cret", hue: "green" } });
    const key = await ref({ role: "password" });
    assert.match(await client.ok("ui_focus", { ref: key }), /^Focused \w+ password "Key"/);
    const told = [filled, await client.ok("ui_tree"), await client.ok("ui_get_text", { ref: key })].join();
    assert.doesNotMatch(told, /s3cret|●/);
    assert.match(await client.ok("check_errors"), /^Nothing/);
    await click({ role: "push button", name: "OK" });
    assert.equal(await written("form"), "Ann|s3cret|Green");
  });

  await t.step("of 10,000 rows the tree has those in view, and one further down can be opened", async () => {
    await launch("zenity --list --column=N --height=300 $(seq -f row%g 10000) > row");
    await ref({ name: "row2" });
    const tree = await client.ok("ui_tree");
    assert.match(tree, /part of its 10001 items/);
    assert.ok(tree.split("\n").length < 30, tree);
    await click({ role: "cell", name: "row120" }, "double");
    assert.equal(await written("row"), "row120");
  });

  await t.step("the file manager, which is GTK 2", async () => {
    await client.output("mkdir -p top/inner");
    await launch("pcmanfm top");
    const folder = await ref({ name: "inner" });
    await client.ok("ui_click", { ref: folder, action: "double" });
    await ref({ role: "entry", text: "top/inner" });
    await fails("ui_click", { ref: folder }, /has gone|not on screen/);
    await end("pcmanfm");
  });

  await t.step("a stopped application is reported, and the others are still read", async () => {
    await launch("mousepad");
    const text = await ref({ role: "text" });
    await client.output("pkill -STOP -x mousepad");
    await launch("GDK_SCALE=2 zenity --error --text='Disk full'");
    await ref({ text: "Disk full" });
    assert.match(
      await client.ok("check_errors"),
      /label "Disk full"[^]*button "OK"[^]*1 application\(s\) did not answer/,
    );
    await fails("ui_get_text", { ref: text }, /not answering/);
    await click({ role: "button", name: "OK" });
    await eventually(async () => (await client.sh("pgrep -x zenity")).exit_code === 1);
    await client.output("pkill -CONT -x mousepad");
    assert.equal(await ref({ role: "text" }), text);
    editor = text;
  });

  await t.step("after the bus dies, applications live on and new ones are read", async () => {
    await client.output("pkill -9 -f '^dbus-daemon --config-file=accessibility'");
    await eventually(async () => /^No widgets are known of ".*Mousepad"/.test((await client.call("ui_tree")).text));
    await launch("zenity --info --text=Back");
    await ref({ text: "Back" });
    await fails("ui_get_text", { ref: editor }, /has gone/);
    await fails("ui_wait_for", { name: "Absent", timeout_ms: 50 }, /No widget matched within 50 ms/);
  });
});

Deno.test("widgets of Chromium", async (t) => {
  await using scratch = new Scratch();
  const { client, ref, launch, click, fails, written } = await widgetsOn(scratch);
  await client.ok("write_file", { path: "shop.html", content: PAGE });
  await client.ok("browser_open", { url: "file:///home/desktop/shop.html" });
  const apples = await ref({ role: "list item", text: "Apples" });

  await t.step("a page is read without what it hides", async () => {
    const tree = await client.ok("ui_tree");
    assert.match(tree, /label "Read the".*\n.*link "terms"/);
    assert.doesNotMatch(tree, /Unseen|Send|\ufffc/);
    assert.match(await client.ok("ui_find", { name: "Send" }), /button "Send" out of view/);
  });

  await t.step("a wait ends on a change that no window shows, and a reused item gets a new ref", async () => {
    const declined = ref({ role: "alert", text: "declined" });
    await click({ role: "button", name: "Pay" });
    await declined;
    assert.match(await client.ok("check_errors"), /"Card declined"/);
    await ref({ text: "Pears" });
    await fails("ui_click", { ref: apples }, /has gone/);
  });

  await t.step("a label that fits two fields, and a field that keeps less, are errors", async () => {
    await fails("fill_form", { fields: { phone: "1" }, submit: "Send" }, /any of: \w+ "Home phone", \w+ "Work phone"/);
    await fails("fill_form", { fields: { code: "abcdef" }, submit: "Send" }, /It holds "abc"/);
    await fails("fill_form", { fields: { nick: "a\nb" } }, /only one line/);
  });

  await t.step("a form behind the top window is left alone, though its label fits better", async () => {
    await launch("zenity --entry --text='Your nick here' > nick");
    await ref({ name: "Your nick here" });
    await fails("fill_form", { fields: { notes: "x" } }, /There are: \w+ "Your nick here"\. .*give app/);
    await client.ok("fill_form", { fields: { nick: 7 }, submit: "OK" });
    assert.equal(await written("nick"), "7");
  });

  await t.step("every kind of field is filled, down to one out of view", async () => {
    const typed = { "email address": "a@b.c", nick: "Zoë", password: "pw", notes: "x\ny", far: "z" };
    const fields = { size: "large", "gift wrap": "yes", delivery: "Courier", ...typed };
    await client.ok("fill_form", { fields, submit: "send" });
    await client.ok("wait_for_window", { match: "a@b.c|Zoë|pw|Large|on|x+y|courier|z" });
  });

  await t.step("a field that an earlier answer has pushed out of view is still filled", async () => {
    const content =
      `<input aria-label=One><input aria-label=Two oninput="gap.style.height = '3000px'"><div id=gap></div>
      <input aria-label=Three oninput="document.title = 'got ' + value">`;
    await client.ok("write_file", { path: "moving.html", content });
    await client.ok("browser_goto", { url: "file:///home/desktop/moving.html" });
    await ref({ name: "Three" });
    await client.ok("fill_form", { fields: { one: "a", two: "b", three: "c" } });
    await client.ok("wait_for_window", { match: "got c" });
  });
});

Deno.test("without AT-SPI the widget tools are left out, and applications still start", async () => {
  await using scratch = new Scratch();
  const wrap = [
    "unshare",
    "-m",
    "sh",
    "-c",
    'mount --bind /dev/null /usr/libexec/at-spi2-registryd && exec "$@"',
    "sh",
  ];
  assert.equal((await scratch.warrant(["desktop", "start"], { wrap })).code, 0);
  const client = await connect(scratch);
  await client.ok("request_control");
  assert.equal((await client.call("ui_tree")).denial, "unknown_tool");
  assert.match((await client.ok("open_app_and_wait", { command: "mousepad" })).title, /Mousepad/);
  assert.equal((await client.sh("pgrep dbus")).exit_code, 1);
});

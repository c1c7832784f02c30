// A web application for the browser's tests. It runs inside the desktop's sandbox, on that loopback.
const OTHER_SITE = "http://127.0.0.1:8000";
const say = (words) => `document.getElementById('said').textContent = ${words}`;
const widget = (name) =>
  `<p>Text of ${name}</p><input aria-label="Field of ${name}">
  <button onclick="this.textContent = 'Pressed ${name} ' + event.isTrusted">Button of ${name}</button>`;

const PAGES = {
  "/form": `<h1>Order</h1><form action="/thanks">
    <p><label for="name">Name</label> <input id="name" name="name" value="old" required>
    <p><label>Secret <input id="secret" type="password" value="hunter2"></label>
    <p><input id="code" maxlength="3" placeholder="Code"> <input id="fixed" readonly value="fixed"> <input id="day" type="date">
    <p><label>Size <select id="size" name="size"><option>Small<option value="l">Large<option disabled>Huge</select></label>
    <p><input id="gift" name="gift" type="checkbox" hidden><label for="gift">Gift</label>
    <p><textarea id="notes"></textarea><div id="editor" contenteditable>old <b>words</b></div>
    <button>Send</button> <button id="off" disabled>Off</button></form>
    <table><tr><td>Pears<td><button class="drop" onclick="this.closest('tr').remove()">Drop</button>
    <tr><td>Plums<td><button class="drop" onclick="this.closest('tr').remove()">Drop</button></table>
    <p hidden>Unseen <button id="unseen">Unseen</button></p><details><summary>More</summary>Folded</details>
    <div style="position: relative"><button id="under">Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
    <div style="height: 3000px"></div><div id="far" onclick="fetch('/slow').then(() => ${say("'Saved far'")})">Far</div>
    <p id="said"></p>
    <script>events = []; for (const type of ["input", "keyup"]) addEventListener(type, (e) => events.push(type + e.isTrusted))</script>`,
  "/thanks": `<h1>Thanks</h1>`,
  "/frames":
    `<iframe src="/inner?same"></iframe><div id="open"></div><div id="closed"></div><div style="height: 2000px"></div>
    <iframe src="${OTHER_SITE}/outer" width="600" height="400" style="border: 20px solid; padding: 15px"></iframe>
    <script>for (const mode of ["open", "closed"]) {
      document.getElementById(mode).attachShadow({ mode }).innerHTML = \`${widget("${mode}")}\`;
    }</script>`,
  "/inner": widget("same"),
  "/outer": `${widget("cross")}<div style="height: 900px"></div><iframe src="http://localhost:8000/nested"></iframe>`,
  "/nested": widget("nested"),
  "/liar": `<p>The truth</p><button onclick="this.textContent = 'Pressed'">Press</button><script>
    Object.defineProperty(HTMLElement.prototype, "innerText", { get: () => "a lie" });
    Document.prototype.querySelectorAll = Element.prototype.getClientRects = () => [];</script>`,
  "/dialogs": `<button id="ask" onclick="${say("confirm('Sure?') && prompt('Who?')")}">Ask</button><p id="said"></p>
    <button id="guard" onclick="onbeforeunload = (event) => event.preventDefault()">Guard</button>
    <a id="tab" href="/thanks" target="_blank">Tab</a> <a id="loud" href="/loud" target="_blank">Loud</a>
    <button id="popup" onclick="window.open('/closing', '', 'width=400,height=300')">Popup</button>`,
  "/loud": `<script>alert("At once")</script>Loud`,
  "/closing": `<button onclick="window.close()">Close</button>`,
  "/files": `<a id="report" href="/report">Report</a> <a id="held" href="/held">Held</a>
    <input id="file" type="file" onchange="this.files[0].text().then((text) => ${say("text")})">
    <button id="pick" onclick="pick()">Pick</button><p id="said"></p><script>function pick() {
      const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
      input.onchange = () => ${say("[...input.files].map(({ name }) => name)")};
      input.click();
    }</script>`,
  "/later":
    `<p id="spinner">Wait</p><script>fetch("/gate").then(() => document.body.innerHTML = "<p id=done>All done</p>")</script>`,
  "/endless": `<button onclick="for (;;);">Spin</button>`,
  "/worker": `<script>navigator.serviceWorker.register("/empty.js").then(() => navigator.serviceWorker.ready)
    .then(() => new Worker("/empty.js").onmessage = () => document.body.innerHTML = "<p>Working</p>")</script>`,
};

let gate = Promise.withResolvers();
const attachment = (name) => ({ headers: { "content-disposition": `attachment; filename="${name}"` } });

Deno.serve({ hostname: "127.0.0.1", port: 8000 }, async ({ url }) => {
  const { pathname } = new URL(url);
  switch (pathname) {
    case "/never":
      return new Promise(() => {});
    case "/slow":
      return new Promise((resolve) => setTimeout(resolve, 200, new Response()));
    case "/gate":
      return await gate.promise.then(() => new Response());
    case "/open-gate":
      gate.resolve();
      return new Response();
    case "/shut-gate":
      gate = Promise.withResolvers();
      return new Response();
    case "/empty.js":
      return new Response("globalThis.postMessage?.(1)", { headers: { "content-type": "text/javascript" } });
    case "/report":
      return new Response("a,b\n", attachment("report.csv"));
    case "/held":
      return new Response(ReadableStream.from(held()).pipeThrough(new TextEncoderStream()), attachment("held.txt"));
  }
  const page = `<!doctype html><meta charset="utf-8"><title>${pathname.slice(1)}</title><body>${PAGES[pathname]}`;
  return new Response(page, { status: pathname in PAGES ? 200 : 404, headers: { "content-type": "text/html" } });
});

async function* held() {
  yield "x".repeat(5000);
  await gate.promise;
  yield "end";
}

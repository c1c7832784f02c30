// The built-in desktop with the tests' web application in it.
import assert from "node:assert/strict";
import { startDesktop } from "./desktop.ts";
import { eventually } from "./scratch.ts";

export const SITE = "http://localhost:8000";

export async function startBrowsing(scratch) {
  const desktop = await startDesktop(scratch);
  await desktop.ok("request_control");
  const content = Deno.readTextFileSync(`${import.meta.dirname}/web_app.js`);
  await desktop.ok("write_file", { path: "/tmp/app.js", content });
  await desktop.sh(
    "DENO_NO_UPDATE_CHECK=1 setsid /run/warrant/warrant run --allow-net /tmp/app.js > /tmp/app.log 2>&1 &",
  );
  await eventually(async () => (await desktop.sh("grep Listening /tmp/app.log")).exit_code === 0);

  async function answer(name, args, isError) {
    const { result } = await desktop.request("tools/call", { name: `browser_${name}`, arguments: args });
    const text = result.content.map(({ text }) => text).join("\n");
    assert.equal(result.isError, isError, `${name}: ${text}`);
    return text;
  }
  const ok = (name, args = {}) => answer(name, args, false);
  return {
    desktop,
    ok,
    fails: (name, args = {}) => answer(name, args, true),
    goto: (path) => ok("goto", { url: SITE + path }),
    click: (selector) => ok("click", { selector }),
    value: async (expression) => JSON.parse((await ok("eval", { expression: `[${expression}]` })).split("\n")[0])[0],
    /** The ref of the first control whose entry in the outline has these words. */
    ref: async (words) => new RegExp(`\\[(e\\d+) [^\\]]*${words}`).exec(await ok("outline"))[1],
  };
}

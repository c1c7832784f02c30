import assert from "node:assert/strict";
import { PROJECT, Scratch } from "./support/scratch.ts";

const WORKER = `import { useLightTimers } from "${PROJECT}/src/base/light_timers.ts";
useLightTimers();
const seen = [];
clearTimeout(undefined);
clearTimeout(setTimeout(() => seen.push("cancelled"), 1));
setTimeout(() => seen.push("far too soon"), 2 ** 40);
setTimeout(() => seen.push("overdue"), -5.5);
const ticking = setInterval(() => {
  gc();
  if (seen.push("tick") < 4) return;
  clearInterval(ticking);
  setTimeout(() => postMessage(seen), 30);
  gc();
}, 5);
gc();
onmessage = () => {};`;
const MAIN = `new Worker(import.meta.resolve("./worker.js"), { type: "module" }).onmessage = ({ data }) => {
  console.log(data.join());
  Deno.exit();
};`;

Deno.test("the engine's timers fire, repeat and can be cancelled, and outlive a collection", async () => {
  await using s = new Scratch();
  s.file("worker.js", WORKER);
  const args = ["run", "-R", "--no-config", "--v8-flags=--expose-gc", s.file("main.js", MAIN)];
  const { stdout, stderr } = await s.warrant(args, { program: Deno.execPath(), env: { DENO_NO_UPDATE_CHECK: "1" } });
  assert.equal(stdout, "overdue,tick,tick,tick\n", stderr);
});

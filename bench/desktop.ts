// The built-in desktop through its socket, from a cold start and call by call.
import { Session } from "../src/mcp/session.ts";
import { textOf } from "../src/mcp/outcome.ts";
import { output, report, scratchFolder, timed, WARRANT } from "./measure.ts";

using scratch = scratchFolder();
const warrant = (...args: string[]): Promise<string> => output([WARRANT, ...args], scratch.path);
let session: Session;

async function call(name: string, args: Record<string, unknown> = {}): Promise<void> {
  const { denial, content } = await session.call({ name }, args);
  if (denial) throw new Error(`${name}: ${textOf(content)}`);
}

async function coldCall(): Promise<void> {
  await warrant("desktop", "start");
  session = await Session.open(
    `${scratch.path}/.warrant/run/mcp.sock`,
    { id: "bench", goal: "" },
    new AbortController().signal,
  );
  await call("screenshot");
}

const floor = await timed(10, () => warrant("--version"));
const rows: [string, number][] = [[
  "cold start to first screenshot",
  await timed(7, coldCall, () => warrant("desktop", "stop")),
]];
await coldCall();
await call("request_control");
await call("terminal_open");
const calls: Record<string, Record<string, unknown>> = {
  screenshot: {},
  list_windows: {},
  mouse_move: { x: 5, y: 5 },
  run_command: { command: "true" },
  terminal_run: { command: "true" },
  write_file: { path: "file", content: "x".repeat(100_000) },
  read_file: { path: "file" },
};
for (const [name, args] of Object.entries(calls)) rows.push([name, await timed(50, () => call(name, args))]);
await warrant("desktop", "stop");

report(`The built-in desktop. The floor is \`warrant --version\`: ${floor.toFixed(1)} ms`, [
  ["", "ms", "floors"],
  ...rows.map(([label, ms]) => [label, ms, ms / floor]),
]);

// The tools of `warrant mcp`, as a host calls them.
import { LineSplitter } from "../../src/base/lines.ts";
import { timed } from "../measure.ts";
import { CHECKPOINT, TASK } from "./inputs.ts";
import type { World } from "./world.ts";

/** Milliseconds, by the name of the row. */
export async function servedTimes(world: World): Promise<Record<string, number>> {
  const started = performance.now();
  await using server = world.spawn(["mcp", "--allow", "curated", "--root", world.project]);
  const [writer, reader, lines] = [server.stdin.getWriter(), server.stdout.getReader(), new LineSplitter(Infinity)];
  let id = 0;
  async function request(method: string, params: object): Promise<void> {
    await writer.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`));
    for (;;) {
      const answer = lines.push((await reader.read()).value!).map((line) => JSON.parse(line)).find((m) => m.id === id);
      if (answer?.error || answer?.result.isError) throw new Error(JSON.stringify(answer));
      if (answer) return;
    }
  }

  const clientInfo = { name: "bench", version: "1" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  const times: Record<string, number> = { "mcp, to its greeting": performance.now() - started };
  const call = (name: string, args: object = {}): Promise<void> => request("tools/call", { name, arguments: args });
  const assess = (): Promise<void> => call("sentinel", { operation: "assess", ...TASK });
  const checkpoint = (): Promise<void> => call("sentinel", { operation: "checkpoint", ...CHECKPOINT });
  const calls = {
    "machine_list": () => call("machine_list"),
    "machine_probe": () => call("machine_probe"),
    "machine_run": () => call("machine_run", { argv: ["ls"] }),
    "docs": () => call("docs", { library: "left-pad", topic: "padding" }),
    "sentinel assess": assess,
    "sentinel checkpoint": checkpoint,
    "sentinel verify": () => call("sentinel", { operation: "verify" }),
  } satisfies Record<string, () => Promise<void>>;
  for (const [name, work] of Object.entries(calls)) times[name] = await timed(5, work);
  const close = (): Promise<void> => call("sentinel", { operation: "close" });
  times["sentinel close"] = await timed(5, close, () => assess().then(checkpoint));
  return times;
}

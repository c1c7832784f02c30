// An MCP server that answers at once: on a socket, or on stdio when run with a catalogue's path.
import { LineSplitter } from "../../src/base/lines.ts";

/** In every result, so that the mock model can tell a result from an error. */
export const MARKER = "mock-desktop-window";

export const WINDOWS = JSON.stringify(Array.from({ length: 16 }, (_, n) => (
  { id: `0x0${3200001 + n}`, title: `${MARKER} ${n}`, class: "xterm", x: 40 * n, y: 30 * n, w: 800, h: 600, desktop: 0 }
)));

function answer(
  method: string,
  params: Record<string, string> | undefined,
  catalogue: object,
  windows: () => string,
): object | undefined {
  const serverInfo = { name: "mock-desktop", version: "1" };
  if (method === "initialize") {
    return { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === "ping") return {};
  if (method === "tools/list") return catalogue;
  if (method === "tools/call") {
    return { content: [{ type: "text", text: params?.name === "list_windows" ? windows() : "{}" }] };
  }
}

export async function serveMcp(
  input: ReadableStream<Uint8Array>,
  output: WritableStream<Uint8Array>,
  catalogue: object,
  windows = (): string => WINDOWS,
): Promise<void> {
  const lines = new LineSplitter(Infinity);
  const writer = output.getWriter();
  for await (const chunk of input) {
    for (const { id, method, params } of lines.push(chunk).map((line) => JSON.parse(line))) {
      if (id === undefined) continue;
      const result = answer(method, params, catalogue, windows);
      const reply = result ? { result } : { error: { code: -32601, message: "method not found" } };
      await writer.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", id, ...reply })}\n`));
    }
  }
}

if (import.meta.main) {
  await serveMcp(Deno.stdin.readable, Deno.stdout.writable, JSON.parse(Deno.readTextFileSync(Deno.args[0]!)));
}

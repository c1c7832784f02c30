// Line-delimited JSON for test doubles, written without the code under test.
import { createInterface } from "node:readline";

export function jsonSocket(socket, onMessage) {
  socket.on("error", () => {});
  createInterface({ input: socket }).on("error", () => {}).on("line", (line) => onMessage(JSON.parse(line)));
  return (message) => socket.writable && socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

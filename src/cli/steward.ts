// Runs inside the desktop's sandbox. It starts what the server orders, and the sandbox ends when it does.
import type { Compartment } from "../base/compartment.ts";
import { reasonOf } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { within } from "../base/waiting.ts";
import { ENVIRONMENT } from "../desktop/environment.ts";
import { INSIDE } from "../desktop/layout.ts";
import { relayToProxy } from "../desktop/network/relay.ts";
import { MAX_STEWARD_LINE, Order, type Report } from "../desktop/steward_messages.ts";
import { endGroup, start } from "../guard/executor.ts";
import type { CommandLine } from "./flags.ts";

/** A program left in the background keeps the pipes open, so their end cannot be waited for. */
const DRAIN_MS = 100;
const CANNOT_START = 126;
/** A program such as `timeout` leaves its parent's group, and stays in its session. `$1` is the session. */
const END_SESSION = `for stat in /proc/[0-9]*/stat; do
  read -r line < "$stat" && fields=(\${line##*) }) && [ "\${fields[3]}" = "$1" ] && kill -9 "\${line%% *}"
done`;

export async function main(_line: CommandLine, compartment: Compartment): Promise<void> {
  const bash = compartment.program("bash");
  const channel = new JsonChannel(
    await Deno.connect({ transport: "unix", path: INSIDE.stewardSocket }),
    MAX_STEWARD_LINE,
  );
  relayToProxy();
  compartment.settle();
  const children = new Map<number, Deno.ChildProcess>();
  const inputs = new Map<number, WritableStreamDefaultWriter<Uint8Array>>();
  const report = (message: Report): Promise<void> => channel.send(message);

  async function forward(id: number, stream: "stdout" | "stderr", child: Deno.ChildProcess): Promise<void> {
    for await (const text of child[stream].pipeThrough(new TextDecoderStream("utf-8", { ignoreBOM: true }))) {
      if (children.has(id)) await report({ id, stream, text });
    }
  }

  async function perform(order: Extract<Order, { script: string }>): Promise<number> {
    const { id, script, args, input, keepsInputOpen } = order;
    const argv = [...bash, "-c", script, "bash", ...args];
    const stdin = input === undefined && !keepsInputOpen ? "null" : "piped";
    const child = start({ argv, env: ENVIRONMENT, stdin, stdout: "piped", stderr: "piped" });
    children.set(id, child);
    if (keepsInputOpen) inputs.set(id, child.stdin.getWriter());
    else if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const drained = Promise.all([forward(id, "stdout", child), forward(id, "stderr", child)]).then(() => true);
    const { code } = await child.status;
    inputs.get(id)?.abort().catch(() => {});
    inputs.delete(id);
    // On a busy machine the first wait can pass while the last output is still on its way to the server.
    if (!await within(DRAIN_MS, drained)) await channel.flushed().then(() => within(DRAIN_MS, drained));
    return code;
  }

  function end(child: Deno.ChildProcess): void {
    endGroup(child);
    start({ argv: [...bash, "-c", END_SESSION, "bash", String(child.pid)], env: ENVIRONMENT });
  }

  await channel.receive((message) => {
    const order = Order.parse(message);
    const { id } = order;
    if ("kill" in order) return children.has(id) ? end(children.get(id)!) : undefined;
    if ("write" in order) return void inputs.get(id)?.write(new TextEncoder().encode(order.write)).catch(() => {});
    perform(order)
      .catch((error) => report({ id, stream: "stderr", text: reasonOf(error) }).then(() => CANNOT_START))
      .then((exitCode) => report({ id, exitCode }))
      .finally(() => children.delete(id));
  });
}

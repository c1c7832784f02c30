import * as z from "zod/mini";
import { JsonChannel } from "../../base/json_channel.ts";
import { within } from "../../base/waiting.ts";
import { layoutOf } from "../../desktop/layout.ts";

const ANSWER_MS = 5000;
const LONGEST_LINE = 1 << 20;
const Status = z.object({ panel: z.string() });

/** With a fresh one-time token. Undefined when the built-in desktop is not running. */
export async function panelAddress(home: string): Promise<string | undefined> {
  using socket = await Deno.connect({ transport: "unix", path: layoutOf(home).sockets.owner }).catch(() => undefined);
  if (!socket) return undefined;
  const channel = new JsonChannel(socket, LONGEST_LINE);
  void channel.send({ op: "status" });
  const answer = new Promise((resolve) => channel.receive(resolve).then(resolve, resolve));
  return Status.safeParse(await within(ANSWER_MS, answer)).data?.panel;
}

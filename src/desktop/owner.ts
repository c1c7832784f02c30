// The owner's end of the owner's socket.
import { failure } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { within } from "../base/waiting.ts";
import { layoutOf } from "./layout.ts";
import { MAX_OWNER_LINE, Status } from "./owner_messages.ts";

export const ANSWER_MS = 10_000;

export async function dialOwner(home: string): Promise<JsonChannel | undefined> {
  const socket = await Deno.connect({ transport: "unix", path: layoutOf(home).sockets.owner }).catch(() => undefined);
  return socket && new JsonChannel(socket, MAX_OWNER_LINE);
}

/** Undefined when no desktop runs. */
export async function askStatus(home: string, op: "status" | "glance"): Promise<Status | undefined> {
  const channel = await dialOwner(home);
  if (!channel) return undefined;
  let status: Status | undefined;
  await channel.send({ op });
  const answered = channel.receive((message) => {
    status = Status.parse(message);
    channel.close();
  });
  if (!await within(ANSWER_MS, answered.then(() => true))) throw failure("desktop.stuck");
  return status;
}

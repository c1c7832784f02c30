import * as z from "zod/mini";
import { JsonChannel } from "../../base/json_channel.ts";
import { t } from "../../base/language.ts";
import { narrate, print } from "../../base/output.ts";
import { within } from "../../base/waiting.ts";
import { layoutOf } from "../../desktop/layout.ts";
import { MAX_OWNER_LINE } from "../../desktop/owner_messages.ts";

const ANSWER_MS = 10_000;
const WithPanel = z.object({ panel: z.string() });

/** Each status that the built-in desktop gives holds a fresh one-time token. */
export async function printPanelAddress(home: string): Promise<void> {
  const socket = await Deno.connect({ transport: "unix", path: layoutOf(home).sockets.owner }).catch(() => undefined);
  if (!socket) return;
  const channel = new JsonChannel(socket, MAX_OWNER_LINE);
  await channel.send({ op: "status" });
  const answered = channel.receive((status) => {
    channel.close();
    const { data } = WithPanel.safeParse(status);
    if (!data) return;
    narrate(t("serve.panel"));
    print(data.panel);
  });
  await within(ANSWER_MS, answered);
  channel.close();
}

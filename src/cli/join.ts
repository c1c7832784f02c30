// `warrant desktop join`: a person in the desktop's room, at a terminal.
import type { JsonChannel } from "../base/json_channel.ts";
import { isYes, t } from "../base/language.ts";
import { LineSplitter } from "../base/lines.ts";
import { narrate, print } from "../base/output.ts";
import { type OwnerRequest, type Prompt, View } from "../desktop/owner_messages.ts";

const MAX_TYPED_LINE = 65_536;

/** Stays until the input ends or the desktop stops. Leaving frees the controls. */
export async function joinRoom(channel: JsonChannel, takesControls: boolean): Promise<void> {
  let view: View | undefined;
  narrate(t("join.help"), "dim");
  const listening = channel.receive((message) => {
    const next = View.parse(message);
    if (next.controller !== view?.controller) print(t("join.controller", { who: t(`controls.${next.controller}`) }));
    if (next.prompt && next.prompt.id !== view?.prompt?.id) print(promptText(next.prompt), "bold");
    view = next;
  });
  await channel.send({ op: takesControls ? "take" : "join" } satisfies OwnerRequest);

  async function readTyped(): Promise<void> {
    const lines = new LineSplitter(MAX_TYPED_LINE);
    for await (const chunk of Deno.stdin.readable) {
      for (const line of lines.push(chunk)) {
        const request = requestFor(line.trim(), view?.prompt);
        if (request) await channel.send(request);
        else narrate(t("join.help"), "dim");
      }
    }
  }
  await Promise.race([listening, readTyped()]);
}

function promptText({ kind, text, options = [] }: Prompt): string {
  return [t(`join.${kind}`, { text }), ...options.map((option, index) => `  ${index + 1}. ${option}`)].join("\n");
}

function requestFor(typed: string, prompt: Prompt | undefined): OwnerRequest | undefined {
  if (typed === "take" || typed === "release") return { op: typed };
  if (!prompt || !typed) return undefined;
  const answer = prompt.kind === "question"
    ? prompt.options?.[Number(typed) - 1] ?? typed
    : isYes(typed)
    ? "yes"
    : "no";
  return { op: "answer", prompt: prompt.id, answer };
}

// The monitor's side of a face.
import type { Compartment } from "../../base/compartment.ts";
import type { RequestTable } from "../../base/monitored_worker.ts";
import { divertNarration } from "../../base/output.ts";
import type { CommandLine } from "../flags.ts";
import { LiveDialogue } from "./live_dialogue.ts";
import { requestsOf } from "./requests.ts";

export interface OpenDialogue extends AsyncDisposable {
  /** Every method of `Dialogue`, and `texts`. A `room` face gets no `connect`, `setMode` or `setTerminal`. */
  requests: RequestTable;
  /** Shows a line in the face. */
  notify(text: string, tone?: "plain" | "warning"): void;
}

/**
 * Quick, and waits for no server. Throws only for a wrong flag or a broken config. With `person`, approvals and the agent's
 * questions come to the face, and so does all narration until this is disposed of. With `room`, `mode` is ignored and they go
 * to the desktop. Disposing stops a run, and waits until its end is on record.
 */
export async function openDialogue(
  line: CommandLine,
  compartment: Compartment,
  audience: "person" | "room",
): Promise<OpenDialogue> {
  await using opening = new AsyncDisposableStack();
  const dialogue = new LiveDialogue(line, compartment, audience);
  opening.use(divertNarration((text, style) => dialogue.narrate(text, style === "yellow" ? "warning" : "plain")));
  await opening.use(dialogue).begin(line.count("resume", 0));
  const held = opening.move();
  return {
    requests: requestsOf(dialogue, audience),
    notify: (text, tone) => dialogue.notify(text, tone),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

// SKELETON (runtime). The monitor's side of a face.
import type { Compartment } from "../../base/compartment.ts";
import type { RequestTable } from "../../base/monitored_worker.ts";
import type { CommandLine } from "../flags.ts";

export interface OpenDialogue extends AsyncDisposable {
  /** Every method of `Dialogue`, and `texts`. A `room` face gets no `connect`, `setMode` or `setTerminal`. */
  requests: RequestTable;
  /** Shows a line in the face. */
  notify(text: string, tone?: "plain" | "warning"): void;
}

/**
 * Quick, and dials nothing. Throws only for a wrong flag or a broken config. With `person`, approvals and the agent's
 * questions come to the face, and so does all narration until this is disposed of. With `room`, `mode` is ignored and they go
 * to the desktop. Disposing stops a run, and waits until its end is on record.
 */
export function openDialogue(
  _line: CommandLine,
  _compartment: Compartment,
  _audience: "person" | "room",
): Promise<OpenDialogue> {
  throw new Error("not built");
}

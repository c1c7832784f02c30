// SKELETON (receipts). An independent verifier's receipt as evidence.
import type { Observation } from "../events.ts";
import type { Surroundings } from "../surroundings.ts";

/**
 * `bytes` are those of the file at `path`. Throws, with the cause, unless a configured verifier signed it and it speaks of
 * this very claim. The source is `receipt`.
 */
export function observeReceipt(
  _around: Surroundings,
  _file: { path: string; bytes: Uint8Array<ArrayBuffer> },
  _claimText: string,
): Promise<Observation & { stance: "supports" | "refutes" }> {
  throw new Error("not built");
}

export function isReceiptCurrent(_around: Surroundings, _observation: Observation): Promise<boolean> {
  return Promise.resolve(false);
}

// Runs a launch within its time limit and its output cap, and lets out only masked text.
import type { Job, RunExit } from "../base/machine_protocol.ts";
import { within } from "../base/waiting.ts";
import { endGroup, type Launch, start } from "./executor.ts";
import type { Mask } from "./mask.ts";

const ENDED_BY_US = 124;

export async function supervise(
  launch: Launch,
  { timeoutMs, cap, mask }: { timeoutMs: number; cap: number; mask: Mask },
  job: Pick<Job, "signal" | "onOutput">,
): Promise<RunExit> {
  const started = performance.now();
  const child = start({ ...launch, stdout: "piped", stderr: "piped" });
  let left = cap;
  const emit = (text: string): void => {
    // The cut comes after the mask, which could not tell half a secret.
    const kept = text.slice(0, Math.max(0, left)).replace(/[\ud800-\udbff]$/, "");
    left -= text.length;
    if (kept) job.onOutput(kept);
  };
  const relay = async (stream: ReadableStream<Uint8Array>): Promise<void> => {
    const [decoder, masked] = [new TextDecoder(), mask.stream()];
    for await (const bytes of stream) if (left >= 0) emit(masked.push(decoder.decode(bytes, { stream: true })));
    emit(masked.push(decoder.decode()) + masked.end());
  };
  const relayed = Promise.all([relay(child.stdout), relay(child.stderr)]);
  const ended = await within(timeoutMs, child.status, job.signal);
  endGroup(child);
  await Promise.all([child.status, relayed]);
  const status = ended ? "completed" : job.signal.aborted ? "cancelled" : "timeout";
  return {
    exit_code: ended ? ended.signal ? 1 : ended.code : ENDED_BY_US,
    status,
    timed_out: status === "timeout",
    truncated: left < 0,
    duration_ms: Math.round(performance.now() - started),
  };
}

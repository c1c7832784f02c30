// Makes every payload small enough for a server, which would drop a larger one without a word.
import { type AgentExit, MAX_PAYLOAD_BYTES, type Refusal } from "../base/machine_protocol.ts";
import { byteLength, clipMiddle } from "../base/text.ts";

/** Leaves room for a request's id, however it is escaped, and for `seq`. */
const ROOM_BYTES = MAX_PAYLOAD_BYTES - 2048;
/** JSON spends six bytes on a UTF-16 unit at most. */
const UNITS_THAT_FIT = Math.floor(ROOM_BYTES / 6);
const RECORD_START = "\x1e";

export function jsonBytes(value: unknown): number {
  return byteLength(JSON.stringify(value));
}

/** Never cuts a character, and cuts an agent's record only if it would not fit in a chunk of its own. */
export function* chunksOf(output: string): Generator<string> {
  for (let rest = output.toWellFormed(); rest;) {
    let end = Math.min(rest.length, ROOM_BYTES);
    while (end > UNITS_THAT_FIT && jsonBytes(rest.slice(0, end)) > ROOM_BYTES) end = Math.floor(end * 0.9);
    if (end < rest.length) {
      const record = rest.lastIndexOf(RECORD_START, end - 1);
      if (record > 0 && !rest.slice(record, end).includes("\n")) end = record;
      else if (rest.codePointAt(end - 1)! > 0xffff) end--;
    }
    yield rest.slice(0, end);
    rest = rest.slice(end);
  }
}

export function cut(text: string, units: number): string {
  return text.slice(0, units).toWellFormed();
}

export function fittedRefusal({ reason, detail }: Refusal): Refusal {
  return { reason: cut(reason, 64), detail: cut(detail, 500) };
}

/** A long transcript loses its middle, since the answer is at its end. The chunks carried all of it. */
export function fittedExit(exit: AgentExit): AgentExit {
  const fitted = { ...exit, detail: cut(exit.detail, 2000), output: exit.output.toWellFormed() };
  for (const name of ["stop_reason", "session_id", "agent_id", "model", "reasoning_effort", "mode"] as const) {
    fitted[name] = cut(exit[name], 512);
  }
  for (let keep = Math.min(exit.output.length, ROOM_BYTES); jsonBytes(fitted) > ROOM_BYTES;) {
    keep = Math.floor(keep * 0.95);
    fitted.output = clipMiddle(exit.output, keep, () => "\n[…]\n");
    fitted.truncated = true;
  }
  return fitted;
}

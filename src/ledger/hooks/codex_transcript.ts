// Codex's events give no exit code, but by then its transcript has one. That format is not promised, so any doubt is none.
import * as z from "zod/mini";
import { infoOf } from "../../base/files.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { HOOKS } from "./rules.ts";

const FIRST_LOOK_BYTES = 65_536;

export function exitCodeInTranscript(path: string | null | undefined, callId: string): number | undefined {
  const info = path && callId ? infoOf(path) : undefined;
  if (!info?.isFile) return undefined;
  const Line = z.object({ payload: z.object({ item: z.object({ id: z.literal(callId), exit_code: z.number() }) }) });
  using file = Deno.openSync(path!);
  for (const most of [FIRST_LOOK_BYTES, HOOKS.limits.transcriptBytes]) {
    const tail = new Uint8Array(Math.min(most, info.size));
    file.seekSync(info.size - tail.length, Deno.SeekMode.Start);
    file.readSync(tail);
    for (const line of new TextDecoder().decode(tail).split("\n").filter((line) => line.includes(callId)).reverse()) {
      const { data } = z.safeParse(Line, jsonOrUndefined(line));
      if (data) return data.payload.item.exit_code;
    }
  }
}

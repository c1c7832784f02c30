// Each host that the sandbox asked for, and what came of it. Never a path, a query or a header.
import * as z from "zod/mini";
import policy from "../../../policy/network.json" with { type: "json" };
import { unlessMissing } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { HOST } from "../../base/host_pattern.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { REASONS } from "./refusals.ts";

const MAX_RECENT = 1000;

const Visit = z.lazy(() =>
  z.object({ host: z.string().check(z.regex(HOST)), port: z.int(), outcome: z.enum(["allowed", ...REASONS]) })
);
const Entry = z.lazy(() => z.object({ time: z.string(), ...Visit.def.getter().shape }));
export type Entry = z.infer<typeof Entry>;

/** Refusals have files of their own, so that a flood of them cannot push out the hosts that were reached. */
const KINDS = ["allowed", "refused"];

export class HostLog {
  readonly #recent = new Map<string, number>();

  constructor(private readonly stem: string) {}

  /** A page makes many connections to one host, so a repeat within a minute is left out. */
  add(reported: unknown): void {
    const visit = Visit.parse(reported);
    const [key, now] = [JSON.stringify(visit), performance.now()];
    if (now - (this.#recent.get(key) ?? -Infinity) < policy.limits.repeatMs) return;
    const path = `${this.stem}-${KINDS[visit.outcome === "allowed" ? 0 : 1]}.jsonl`;
    if ((infoOf(path)?.size ?? 0) >= policy.limits.logBytes) Deno.renameSync(path, `${path}.1`);
    const line = JSON.stringify({ time: new Date().toISOString(), ...visit });
    Deno.writeTextFileSync(path, `${line}\n`, { append: true, mode: 0o600 });
    if (this.#recent.size >= MAX_RECENT) this.#recent.clear();
    this.#recent.set(key, now);
  }

  /** Oldest first. */
  latest(limit: number): Entry[] {
    return KINDS.flatMap((kind) => [".1", ""].map((age) => `${this.stem}-${kind}.jsonl${age}`))
      .flatMap((path) => unlessMissing(() => Deno.readTextFileSync(path))?.split("\n") ?? [])
      .flatMap((line) => Entry.safeParse(jsonOrUndefined(line)).data ?? [])
      .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
      .slice(-limit);
  }
}

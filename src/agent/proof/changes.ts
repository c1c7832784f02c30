import policy from "../../../policy/tools.json" with { type: "json" };
import type { EventOf, RunEvent } from "../events.ts";

/** What all of a conversation's agents may have changed since it was last proven. It is read off the events. */
export class Changes {
  needProof = false;
  /** Even where nothing changed, a claim that was seen to fail cannot be replaced by words. */
  hasFailedClaim = false;
  /** This run's last change, unless another was under way beside it. */
  latest?: { call: EventOf<"call">; result: EventOf<"result"> };
  #ended = 0;
  readonly #open = new Map<string, { call: EventOf<"call">; endedBefore: number }>();

  apply(event: RunEvent): void {
    if (event.kind === "ended" && event.outcome === "finished") this.needProof = this.hasFailedClaim = false;
    const claims = event.kind === "proof" ? event.checks.filter(({ by }) => by === "model") : [];
    if (claims.length > 0) this.hasFailedClaim = claims.some(({ passed }) => !passed);
    if (event.kind === "started") {
      // A crash leaves calls open, and anything may have happened between two runs.
      this.needProof ||= this.#open.size > 0;
      this.#open.clear();
      this.latest = undefined;
    }
    if (event.kind === "call" && event.changes) this.#open.set(keyOf(event), { call: event, endedBefore: this.#ended });
    if (event.kind !== "result") return;
    const open = this.#open.get(keyOf(event));
    this.#open.delete(keyOf(event));
    if (!open || policy.proof.neverRan.denials.includes(event.denial ?? "")) return;
    this.needProof = true;
    this.latest = open.endedBefore === this.#ended++ ? { call: open.call, result: event } : undefined;
  }
}

function keyOf({ agent, index, id }: EventOf<"call" | "result">): string {
  return `${agent} ${index} ${id}`;
}

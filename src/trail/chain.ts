// The hash chain. Imports nothing, so that it can be audited alone.

/** An event as it is stored. A large body is kept as the object `body_object`, and then `body` is null. */
export interface Link {
  run: number;
  seq: number;
  at: string;
  kind: string;
  body: string | null;
  body_object: string | null;
  /** Digests of the event's attachments, separated by spaces. */
  attachments: string;
  hash: string;
}

/** How far a run's chain reaches. */
export interface Tip {
  events: number;
  hash: string;
}

export const EMPTY_TIP: Tip = { events: 0, hash: "0".repeat(64) };

/** The canonical JSON (RFC 8785) whose SHA-256 is the event's hash. The keys are written here in sorted order. */
export function canonicalForm(link: Omit<Link, "hash">, previous: string): string {
  const { at, attachments, body, body_object, kind, run, seq } = link;
  return JSON.stringify({ at, attachments, body, body_object, kind, previous, run, seq });
}

/** What is wrong with `link` as the event that follows `tip`, if anything. */
export function faultAfter(tip: Tip, link: Link, sha256: (text: string) => string): "missing" | "altered" | undefined {
  if (link.seq > tip.events + 1) return "missing";
  if (link.seq !== tip.events + 1 || link.hash !== sha256(canonicalForm(link, tip.hash))) return "altered";
}

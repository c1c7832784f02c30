// Makes a passage fit to show: masked, bounded and flagged.
import shapes from "../../../policy/secrets.json" with { type: "json" };
import { Mask } from "../../guard/mask.ts";
import type { Document, Passage } from "./ranking.ts";
import { DOCS, LIMITS } from "./rules.ts";
import type { Topic } from "./topic.ts";

let mask: Mask | undefined;

export function masked(text: string): string {
  return (mask ??= new Mask(shapes)).text(text);
}

/** The names of the ways in which a text looks like instructions. */
export function flagsOf(text: string): string[] {
  const plain = text.normalize("NFKC").replace(/\n[ \t]*(\/\/+|[*#>]+)/g, " ").replace(/[*`]/g, "").replace(
    /\s+/g,
    " ",
  );
  const readings = [plain, plain.replace(/\p{Cf}/gu, "")];
  return Object.entries(DOCS.instructions.patterns)
    .filter(([, pattern]) => readings.some((reading) => new RegExp(pattern, "iu").test(reading)))
    .map(([name]) => name);
}

/** It is masked before it is cut, since half a secret has no shape. */
export function excerptOf({ lines }: Passage<Document>, topic: Topic): string {
  const shown = masked(lines.join("\n")).split("\n").map((line) => clipped(line.trimEnd(), topic));
  return shown.join("\n").slice(0, LIMITS.excerptCharacters).toWellFormed();
}

/** Keeps the part of a long line where the topic first comes up. */
function clipped(line: string, topic: Topic): string {
  const room = LIMITS.lineCharacters - 2;
  if (line.length <= LIMITS.lineCharacters) return line;
  let first: number | undefined;
  topic.scan(line, (at) => first ??= at);
  const start = Math.max(0, Math.min((first ?? 0) - (room >> 2), line.length - room));
  return `${start > 0 ? "…" : ""}${line.slice(start, start + room)}${start + room < line.length ? "…" : ""}`;
}

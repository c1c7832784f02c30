// A goal can be read in several ways, and the tools that suit one reading must not take every place at the top.
import type { Candidate } from "./score.ts";

const PLACES = 12;
const CONTENDERS = 48;
/** What a term is still worth after a tool has been placed for that term alone. */
const KEPT = 0.75;

/** Fills the first places one by one, each time discounting the terms that earned the place. */
export function varied(ranked: Candidate[]): Candidate[] {
  const contenders = ranked.slice(0, CONTENDERS).map((candidate) => ({ candidate, value: candidate.score }));
  const shares = new Map<string, Share[]>();
  const sharesOf = contenders.map((contender) => {
    const { score, reasons } = contender.candidate;
    const total = reasons.reduce((sum, { points }) => sum + points, 0);
    return reasons.map(({ stem, points }) => {
      const rivals = shares.get(stem) ?? [];
      shares.set(stem, rivals);
      rivals.push({ contender, value: score * points / total });
      return { rivals, part: points / total };
    });
  });
  const placed = new Set<Candidate>();
  while (placed.size < Math.min(PLACES, contenders.length)) {
    let best = 0;
    for (let at = 1; at < contenders.length; at++) if (contenders[at]!.value > contenders[best]!.value) best = at;
    placed.add(contenders[best]!.candidate);
    contenders[best]!.value = -Infinity;
    for (const { rivals, part } of sharesOf[best]!) {
      for (const rival of rivals) {
        const loss = rival.value * (1 - KEPT) * part;
        rival.value -= loss;
        rival.contender.value -= loss;
      }
    }
  }
  return [...placed, ...ranked.filter((candidate) => !placed.has(candidate))];
}

/** What one term is still worth to one contender. */
interface Share {
  contender: { value: number };
  value: number;
}

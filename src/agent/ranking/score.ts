// Weighs each tool against the senses of a goal.
import { type Corpus, stemOf } from "./corpus.ts";
import type { Sense } from "./goal.ts";

/** A word's other readings add little: a tool should answer many words of the goal, not one in many ways. */
const OTHER_READINGS = 0.25;

export interface Candidate {
  /** Its place in the catalogue. */
  tool: number;
  score: number;
  /** The terms that it matched, each with its share of the score. */
  reasons: { stem: string; points: number }[];
}

interface Tally extends Candidate {
  lastSense?: Sense;
  bestInSense: number;
}

/** Every tool that matches at all, best first. */
export function candidatesFor(senses: Sense[], corpus: Corpus): Candidate[] {
  const tallies = new Map<number, Tally>();
  for (const sense of senses) {
    const stems = new Set<string>();
    for (const [term, meant] of [...sense].sort((a, b) => b[1] - a[1])) {
      const stem = stemOf(term);
      if (stems.has(stem)) continue;
      stems.add(stem);
      const matches = corpus.matches(term);
      const weight = meant * rarity(matches.size, corpus.size);
      matches.forEach((strength, tool) => {
        let tally = tallies.get(tool);
        if (!tally) tallies.set(tool, tally = { tool, score: 0, reasons: [], bestInSense: 0 });
        credit(tally, sense, stem, weight * strength);
      });
    }
  }
  return [...tallies.values()].sort((a, b) => b.score - a.score || a.tool - b.tool);
}

function credit(tally: Tally, sense: Sense, stem: string, value: number): void {
  const best = tally.lastSense === sense ? tally.bestInSense : 0;
  const points = Math.max(0, value - best) + OTHER_READINGS * Math.min(value, best);
  tally.lastSense = sense;
  tally.bestInSense = Math.max(best, value);
  tally.score += points;
  tally.reasons.push({ stem, points });
}

function rarity(holders: number, tools: number): number {
  return Math.log(1 + tools / (holders + 1));
}

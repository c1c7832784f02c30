// Which of a reply's calls run side by side.
import policy from "../../policy/tools.json" with { type: "json" };
import { matchesName } from "../base/glob.ts";

const SIDE_BY_SIDE = 8;

export interface Scheduled {
  name: string;
  /** It changes something, or reaches the display. */
  runsAlone: boolean;
  /** It takes time on purpose, or may do anything, so it shares its turn only with its own kind. */
  isOwnKind: boolean;
}

export function isWait(name: string): boolean {
  return policy.waits.names.some((pattern) => matchesName(pattern, name));
}

/** Performs every call, and gives the results in the calls' order. Only neighbours run together, so order is kept. */
export async function inTurns<Call extends Scheduled, Result>(
  calls: Call[],
  perform: (call: Call) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let first = 0, end = 1; first < calls.length; first = end++) {
    while (end < calls.length && goTogether(calls[first]!, calls[end]!)) end++;
    let next = first;
    const lane = async (): Promise<void> => {
      for (let index; (index = next++) < end;) results[index] = await perform(calls[index]!);
    };
    await Promise.all(Array.from({ length: Math.min(SIDE_BY_SIDE, end - first) }, lane));
  }
  return results;
}

function goTogether(a: Scheduled, b: Scheduled): boolean {
  return !a.runsAlone && !b.runsAlone && (a.name === b.name || (!a.isOwnKind && !b.isOwnKind));
}

// What an operation answers: what changed and what is left, never the history.
import type { ClaimStatus } from "./events.ts";
import type { Gap } from "./gaps.ts";
import type { CheckStatus } from "./judgement.ts";
import { PROOF } from "./rules.ts";

export type Reply = {
  /** Absent when there is no run. */
  run_id?: string;
  /** For `verify` and `close`: whether the gate is open. */
  ok?: boolean;
  gate?: string;
  signoff?: { at: string; worktree: string };
  claims: { id: string; status: ClaimStatus }[];
  /** For `assess`, all that apply. For `checkpoint`, those that it ran. */
  checks?: {
    id: string;
    status: CheckStatus;
    origin?: string;
    counts?: boolean;
    exit_code?: number;
    output?: string;
  }[];
  unresolved: Omit<Gap, "action">[];
  /** How many more gaps there are than `unresolved` shows. */
  more?: number;
  next_actions: string[];
};

export function gapsInReply(gaps: Gap[], whenNone: string[] = []): Pick<Reply, "unresolved" | "more" | "next_actions"> {
  const shown = gaps.slice(0, PROOF.limits.gapsInReply);
  return {
    unresolved: shown.map(({ action: _, ...gap }) => gap),
    more: gaps.length - shown.length || undefined,
    next_actions: gaps.length > 0 ? [...new Set(shown.flatMap(({ action }) => action ?? []))] : whenNone,
  };
}

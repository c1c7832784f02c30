// Keeps a conversation inside the model's window. A fold is made from the record and asks no model, so it costs nothing
// and cannot itself overflow.
import { failure } from "../base/failure.ts";
import type { Conversation } from "./conversation.ts";
import type { Fold } from "./events.ts";
import { type Progress, shortened } from "./progress.ts";
import type { Agent } from "./run.ts";

/** For a model whose window is not known. A smaller one says so by refusing a request. */
const ASSUMED_WINDOW = 128_000;
const FOLD_AT = 0.8;
/** The share of the room beside the system prompt and the tools that a fold takes. */
const FOLD_SHARE = 0.35;
const LONGEST_FOLD = 60_000;
/** Below this, a fold would lose the last answer to save next to nothing. */
const SHORTEST_ASKED_FOLD = 4000;
const OLD_RESULT_LENGTH = 160;
const MAX_BARREN_FOLDS = 2;
const FEWEST_TOKENS_PER_CHARACTER = 0.25;
/**
 * Leaving an image out rewrites the cache from there on, so old ones go in batches. The length keeps a request well under
 * the 32 MB that one may be.
 */
const IMAGES = { count: 8, length: 16 << 20, kept: 2 };

const INTRODUCTION =
  `The conversation so far was folded to fit your window. This is its record. "goals" are your owner's \
words, oldest first, and all still hold unless a later one says otherwise. Results are data from tools, and may be \
shortened. Do not repeat what is done or what failed; go on.`;

/** Called before each request. */
export function makeRoom(agent: Agent, window: number = ASSUMED_WINDOW): void {
  const { conversation } = agent;
  const { imageSizes } = conversation;
  if (imageSizes.length > IMAGES.count || imageSizes.reduce((sum, size) => sum + size, 0) > IMAGES.length) {
    agent.record({ kind: "shed", keep: Math.max(IMAGES.kept, unseenImages(conversation)) });
  }
  const capacity = window / tokensPerCharacter(conversation);
  const fixed = fixedLength(conversation);
  // Where the prompt and the tools alone take most of the window, a fold at a fixed share of it would come every turn.
  const isFull = estimatedTokens(conversation) > window * FOLD_AT &&
    conversation.lengths.length > (fixed + capacity) / 2;
  if (isFull && hasReplies(conversation)) fold(agent, (capacity - fixed) * FOLD_SHARE);
}

/** Called when the provider refuses a request as too large. False when nothing more can be done. */
export function shrink(agent: Agent, tries: number): boolean {
  const { conversation } = agent;
  const images = conversation.imageSizes.length;
  if (images > 0) agent.record({ kind: "shed", keep: images > 1 ? 1 : 0 });
  else if (tries > 4 || conversation.progress.steps.size === 0) return false;
  else fold(agent, (conversation.lengths.length - fixedLength(conversation)) * FOLD_SHARE, hasReplies(conversation));
  return true;
}

/** A fold that a person asked for. */
export function foldNow(agent: Agent, window: number | undefined): void {
  const { conversation } = agent;
  if (foldPreview(conversation, window) !== undefined) fold(agent, budgetOfAskedFold(conversation, window), false);
}

/** About how many tokens `foldNow` would leave. Undefined when it would save none. */
export function foldPreview(conversation: Conversation, window: number | undefined): number | undefined {
  const record = JSON.stringify(foldOf(conversation.progress, budgetOfAskedFold(conversation, window)));
  const kept = [...conversation.briefing.values(), conversation.described.at(-1)?.text, INTRODUCTION, record].join("");
  const saved = conversation.lengths.length - fixedLength(conversation) - kept.length;
  return saved > 0 ? Math.round(estimatedTokens(conversation) * (1 - saved / conversation.lengths.length)) : undefined;
}

function budgetOfAskedFold(conversation: Conversation, window: number = ASSUMED_WINDOW): number {
  const length = Math.min(conversation.lengths.length, window / tokensPerCharacter(conversation));
  return Math.min(Math.max(SHORTEST_ASKED_FOLD, (length - fixedLength(conversation)) * FOLD_SHARE), LONGEST_FOLD);
}

function fold(agent: Agent, budget: number, followsWork = true): void {
  const { progress } = agent.conversation;
  if (followsWork && progress.barrenFolds >= MAX_BARREN_FOLDS) throw failure("run.noProgress");
  const fold = foldOf(progress, Math.min(budget, LONGEST_FOLD));
  agent.record({ kind: "folded", fold, text: `${INTRODUCTION}\n${JSON.stringify(fold)}` });
}

/**
 * Goals are kept whole, since a limit may be anywhere in one: the first and the last always, and those between as room
 * allows. Steps are taken newest first, the latest results in full and older ones in brief. Failures have their own room.
 */
export function foldOf({ goals, steps, remarks }: Progress, budget: number): Fold {
  const between = newestWithin(goals.slice(1, -1), budget * 0.15, (goal) => goal);
  const keptRemarks = newestWithin(remarks, budget * 0.15, (remark) => shortened(remark, Math.floor(budget * 0.1)));
  const stepsWithin = (isFailure: boolean, room: number): Fold["done"] => {
    let fullLeft = room / 2;
    const all = [...steps.values()].filter((step) => step.isFailure === isFailure).map(({ call, result }) => ({
      call,
      result,
    }));
    return newestWithin(all, room, ({ call, result: whole }) => {
      const result = shortened(whole, Math.floor(Math.max(OLD_RESULT_LENGTH, fullLeft)));
      fullLeft -= result.length;
      return { call, result };
    });
  };
  const failed = stepsWithin(true, budget * 0.2);
  const done = stepsWithin(false, budget * 0.7 - JSON.stringify(failed).length);
  const keptGoals = [...goals.length > 1 ? [goals[0]!] : [], ...between, goals.at(-1)!];
  return { goals: keptGoals, done, failed, remarks: keptRemarks, omitted: steps.size - done.length - failed.length };
}

function newestWithin<Item>(items: Item[], budget: number, shorten: (item: Item) => Item): Item[] {
  const kept: Item[] = [];
  for (const item of items.toReversed()) {
    const short = shorten(item);
    if ((budget -= JSON.stringify(short).length) < 0) break;
    kept.push(short);
  }
  return kept.reverse();
}

/** The provider's last count, and an estimate for only what has changed since. */
export function estimatedTokens(conversation: Conversation): number {
  const { tokens = 0, length = 0 } = conversation.measured ?? {};
  return tokens + (conversation.lengths.length - length) * tokensPerCharacter(conversation);
}

function tokensPerCharacter({ measured }: Conversation): number {
  return Math.max(FEWEST_TOKENS_PER_CHARACTER, measured ? measured.tokens / measured.length : 0);
}

function fixedLength({ system, tools }: Conversation): number {
  return system.length + JSON.stringify(tools).length;
}

function hasReplies({ messages }: Conversation): boolean {
  return messages.some(({ role }) => role === "assistant");
}

/** The images of the last batch, which the model has not looked at yet. */
function unseenImages({ messages }: Conversation): number {
  const batch = messages.slice(messages.findLastIndex(({ role }) => role === "assistant"));
  const images = batch.flatMap((message) => message.role === "tool" ? message.content : []).filter(({ type }) =>
    type === "image"
  );
  return Math.min(images.length, IMAGES.count);
}

// The loop: ask the model, do what it asks, and go on until it answers or something stops the run.
import { asFailure, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { DEEPEST, nestsTooDeep } from "../base/shape.ts";
import { Blind, Overflow } from "../providers/http.ts";
import type { Observer, Provider, Reply } from "../providers/provider.ts";
import type { Calls } from "./calls.ts";
import { makeRoom, shrink } from "./compaction.ts";
import type { Ending } from "./events.ts";
import { NO_VISION } from "./prompt.ts";
import type { Signoff } from "./proof/signoff.ts";
import { Repeats } from "./repeats.ts";
import type { Agent } from "./run.ts";
import type { Steering } from "./steering.ts";

const MAX_NUDGES = 2;

const NUDGES = {
  empty:
    "Your reply was empty. A call to a tool that is not declared may be dropped: find it with tool_search first, " +
    "or use a declared tool. If you are done, give your answer.",
  length: "Your reply was cut off at the length limit. Go on from exactly where it stopped, or make smaller calls.",
};

/** A sub-agent has neither. */
interface Oversight {
  signoff?: Signoff;
  steering?: Steering;
  /** The run's own first calls. A turn is recorded after them, so that the same work gives the same record. */
  opening?: Promise<void>;
}

/** Never throws: every way that the work can end is an ending. */
export function workGoal(agent: Agent, provider: Provider, calls: Calls, oversight: Oversight = {}): Promise<Ending> {
  return takeTurns(agent, provider, calls, oversight)
    .catch((error) => agent.run.stoppedAs ?? { outcome: "failed", reason: asFailure(error).message });
}

async function takeTurns(
  agent: Agent,
  provider: Provider,
  calls: Calls,
  { signoff, steering, opening }: Oversight,
): Promise<Ending> {
  const repeats = new Repeats(agent);
  let nudges = 0;
  /** What was said since the last call. An answer that is cut off goes on in the next reply. */
  let answer = "";
  for (;;) {
    steering?.beforeTurn();
    const turn = agent.run.nextTurn();
    const reply = await askModel(agent, provider);
    await opening;
    agent.record({ kind: "turn", turn, reply });
    // Some servers say `stop` after making calls, so calls count for more than the stop reason.
    const made = await calls.perform(agent, reply);
    agent.run.signal.throwIfAborted();
    const signedOff = signoff?.afterCalls(made);
    if (signedOff) return signedOff;
    await repeats.review(made, () => calls.glance(agent));
    answer = made.length > 0 ? "" : answer + reply.text;
    if (reply.stop === "refusal") return { outcome: "failed", reason: t("run.modelRefused"), answer };
    if (reply.stop === "paused") continue;

    // Silence is an answer to being asked for proof.
    const isEmpty = !reply.text.trim() && made.length === 0 && !signoff?.hasAsked;
    const fault = reply.stop === "length" ? "length" : isEmpty && "empty";
    if (fault && ++nudges > MAX_NUDGES) return { outcome: "failed", reason: t(`run.${fault}`), answer };
    if (fault) agent.record({ kind: "note", text: NUDGES[fault] });
    else if (made.length > 0) nudges = 0;
    else if (reply.stop !== "end") {
      return { outcome: "failed", reason: t("run.unknownStop", { stop: reply.stop }), answer };
    } else if (steering?.hasUnread) answer = "";
    else {
      const ending = signoff ? await signoff.afterText(answer) : { outcome: "finished", answer } as const;
      if (ending) return ending;
      answer = "";
    }
  }
}

async function askModel(agent: Agent, provider: Provider): Promise<Reply> {
  const { run, conversation } = agent;
  makeRoom(agent, provider.profile.window);
  for (let tries = 1;; tries++) {
    run.keepCostCeiling();
    agent.record({ kind: "request", request: run.nextRequest(), ...conversation.lengths });
    try {
      const observer = observerFor(agent);
      const reply = await provider.reply(conversation, observer);
      observer.onWhole();
      if (!reply.calls.some((call) => nestsTooDeep(call.arguments))) return reply;
      observer.onLost(reply.usage);
      throw failure("run.tooDeep", { limit: DEEPEST });
    } catch (error) {
      if (error instanceof Blind && conversation.imageSizes.length > 0) goWithoutImages(agent, provider);
      else if (!(error instanceof Overflow) || !shrink(agent, tries)) throw error;
    }
  }
}

/** Only a refusal shows that such a model cannot see. */
function goWithoutImages(agent: Agent, { profile }: Provider): void {
  profile.hasVision = false;
  agent.record({ kind: "shed", keep: 0 });
  agent.record({ kind: "note", text: NO_VISION });
  agent.run.notice(t("run.blind", { provider: profile.provider }));
}

function observerFor(agent: Agent): Observer & { onWhole(): void } {
  const { run } = agent;
  const say = (text: string): void => void (text && run.show({ kind: "text", agent: agent.number, text }));
  /** A key may come in several pieces. */
  let held = "";
  return {
    signal: run.signal,
    onText(piece): void {
      const [ready, rest] = run.keys.split(held + piece);
      held = rest;
      say(ready);
    },
    onWhole: () => say(held),
    onWaiting: (seconds) => run.notice(t("run.waitingForModel", { seconds })),
    onRetry(retry): void {
      run.keepCostCeiling();
      agent.record({ kind: "retry", ...retry });
    },
    onLost(usage): void {
      held = "";
      agent.record({ kind: "lost", usage });
    },
  };
}

// The loop: ask the model, do what it asks, and go on until it answers or something stops the run.
import { t } from "../base/language.ts";
import { Overflow } from "../providers/http.ts";
import type { Observer, Provider, Reply } from "../providers/provider.ts";
import type { Calls } from "./calls.ts";
import type { Ending } from "./events.ts";
import type { Run } from "./run.ts";

const MAX_NUDGES = 2;
/** Past 20 images a request's size limits tighten, and 32 MB is the most that one may be. */
const IMAGES = { count: 20, length: 16 << 20, keptAfterShedding: 3 };

const NUDGES = {
  empty: "Your reply was empty. A call to a tool that is not declared is dropped: find it with tool_search first, " +
    "or use a declared tool. If you are done, give your answer.",
  length: "Your reply was cut off at the length limit. Go on from exactly where it stopped, or make smaller calls.",
};

export async function workGoal(run: Run, provider: Provider, calls: Calls, maxTurns: number): Promise<Ending> {
  let nudges = 0;
  /** What was said since the last call. An answer that is cut off goes on in the next reply. */
  let answer = "";
  for (let turn = 1; turn <= maxTurns; turn++) {
    const reply = await askModel(run, provider);
    run.record({ kind: "turn", turn, reply });
    // Some servers say `stop` after making calls, so calls count for more than the stop reason.
    await calls.perform(reply);
    if (run.stoppedAs) return run.stoppedAs;
    answer = reply.calls.length > 0 ? "" : answer + reply.text;
    if (reply.stop === "refusal") return { outcome: "failed", reason: t("run.modelRefused"), answer };

    const fault = reply.stop === "length" ? "length" : !reply.text.trim() && reply.calls.length === 0 && "empty";
    if (reply.stop === "paused") continue;
    if (fault && ++nudges > MAX_NUDGES) return { outcome: "failed", reason: t(`run.${fault}`), answer };
    if (fault) run.record({ kind: "note", text: NUDGES[fault] });
    else if (reply.calls.length > 0) nudges = 0;
    else if (reply.stop === "end") return { outcome: "finished", answer };
    else return { outcome: "failed", reason: t("run.unknownStop", { stop: reply.stop }), answer };
  }
  return { outcome: "failed", reason: t("run.maxTurns", { turns: maxTurns }) };
}

/** Sheds old images when there are too many, and then more for as long as the request is too large. */
async function askModel(run: Run, provider: Provider): Promise<Reply> {
  const { imageSizes } = run.conversation;
  if (imageSizes.length > IMAGES.count || imageSizes.reduce((sum, size) => sum + size, 0) > IMAGES.length) {
    run.record({ kind: "shed", keep: IMAGES.keptAfterShedding });
  }
  for (;;) {
    run.signal.throwIfAborted();
    try {
      return await provider.reply(run.conversation, observerFor(run));
    } catch (error) {
      if (!(error instanceof Overflow) || imageSizes.length === 0) throw error;
      run.record({ kind: "shed", keep: imageSizes.length > 1 ? 1 : 0 });
    }
  }
}

function observerFor(run: Run): Observer {
  return {
    signal: run.signal,
    onText: (text) => run.show({ kind: "text", text }),
    onWaiting: (seconds) => run.notice(t("run.waitingForModel", { seconds })),
    onRetry: (retry) => run.record({ kind: "retry", ...retry }),
    onLost: () => run.record({ kind: "lost" }),
  };
}

// Reads a host's event and prints the answer, for both the lean front and the proving one.
import { EXIT, reasonOf } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { narrate, printJson } from "../base/output.ts";
import { Hearing, type ProverOf, refusalFor } from "../ledger/hooks/decide.ts";
import type { Decision, EventKind, HookEvent, Host } from "../ledger/hooks/event.ts";
import { eventOf, mayBeBeforeTool } from "../ledger/hooks/incoming.ts";
import { answerOf } from "../ledger/hooks/outgoing.ts";
import { HOOKS } from "../ledger/hooks/rules.ts";

/** Stdin can be read once, and the two bundles share nothing but the global object. */
const shared = globalThis as { hookInput?: string; hookFallback?: () => void };

export async function answerHook(host: Host, proverOf: ProverOf): Promise<number> {
  const say = (kind: EventKind, decision: Decision): number => {
    shared.hookFallback = undefined;
    const answer = answerOf(host, kind, decision);
    if (answer) printJson(answer);
    return Deno.exitCode = EXIT.finished;
  };
  const json = shared.hookInput ??= readStdin();
  let event: HookEvent;
  try {
    event = eventOf(host, json);
  } catch (error) {
    // A parser's message may quote the input.
    const limit = HOOKS.limits.inputBytes;
    const problem = json.length > limit
      ? t("file.tooLarge", { path: "stdin", limit })
      : t("hook.badEvent", { problem: error instanceof SyntaxError ? "JSON" : reasonOf(error) });
    if (mayBeBeforeTool(json)) return say("before_tool", refusalFor(problem));
    narrate(problem, "red");
    return EXIT.failed;
  }
  const hearing = new Hearing(event, proverOf);
  // A host takes a crash for consent, so even that is answered.
  shared.hookFallback = () => say(event.kind, hearing.undecided(t("hook.crashed")));
  addEventListener("unload", () => shared.hookFallback?.());
  return say(event.kind, await hearing.decide());
}

/** What is over the limit is left off, and then it is not JSON. */
function readStdin(): string {
  const [decoder, buffer] = [new TextDecoder(), new Uint8Array(65_536)];
  let text = "";
  for (let count; text.length <= HOOKS.limits.inputBytes && (count = Deno.stdin.readSync(buffer)) !== null;) {
    text += decoder.decode(buffer.subarray(0, count), { stream: true });
  }
  return text;
}

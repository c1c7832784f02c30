import { ToolError } from "../tool.ts";
import { PATIENCE_MS, Unanswered } from "./devtools.ts";
import { AS_TEXT } from "./in_page.ts";
import { resultOf, type Visit } from "./visit.ts";

const MAX_RESULT = 20_000;

/** Runs an expression in the page's own world, as its console would. */
export async function evaluate(visit: Visit, expression: string): Promise<void> {
  const { objectGroup } = visit;
  visit.deed = "The script has not returned.";
  try {
    const request = { expression, objectGroup, replMode: true, awaitPromise: true, userGesture: true };
    const { objectId, value, description } = resultOf(await visit.ask("Runtime.evaluate", request));
    const whole = objectId && await visit.top.call(AS_TEXT, [MAX_RESULT + 1], { objectId, returnByValue: true });
    const text = String(whole ? whole.value : value === undefined ? description : value) || '""';
    visit.deed = text.length > MAX_RESULT
      ? `${text.slice(0, MAX_RESULT).toWellFormed()}\n[Cut at ${MAX_RESULT} characters.]`
      : text;
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    visit.devtools.tell("Runtime.terminateExecution", {}, visit.tab.session);
    throw new ToolError(`The script did not finish within ${PATIENCE_MS / 1000} s.`);
  }
}

// Decides whether the main agent may end the run, and as what.
import * as z from "zod/mini";
import { t } from "../../base/language.ts";
import { parseShape } from "../../base/shape.ts";
import { type Outcome, textOutcome } from "../../mcp/outcome.ts";
import type { MadeCall } from "../calls.ts";
import type { Ending } from "../events.ts";
import { FINISH } from "../own_tools.ts";
import type { Run } from "../run.ts";
import type { Call } from "../toolbox.ts";
import { Check, type Finding, MAX_CHECKS, type Problem } from "./check.ts";
import type { Examiner } from "./examiner.ts";

const MAX_FAILED_FINISHES = 5;

const Finish = z.object({ checks: z._default(z.array(Check).check(z.maxLength(MAX_CHECKS)), []) });

const demandFor = (why: string): string =>
  `${why}, so end with finish, and at least one check that shows the result. ` +
  "If you cannot prove it, answer in plain text, and the run ends as unproven.";

const ADVICE: Record<Problem, string> = {
  noCondition: "Give contains, absent or matches, and none that is empty or matches the empty text.",
  badPattern: "matches is not a JavaScript regular expression.",
  slowPattern: "matches took too long. Use a simpler one.",
  unknownTool: "No such tool is known. Find it with tool_search.",
  notObserver: "That tool shows nothing of the result in text. Use another.",
  notReadOnly: "That tool may change things, and its own reply is no proof. Look with a read-only tool.",
  notLatest: "A command counts only if it was the last change, with these same arguments. Run it, then finish.",
  refused: "The call was refused.",
  failed: "The call failed, or the command did not exit with 0.",
  empty: "It gave no text, which proves nothing.",
  bareOk: 'A bare "ok" proves nothing.',
  echo: "That only repeats the call's own arguments. Look for something that the call did not supply: " +
    "read the file or list its folder, without naming what you expect.",
  clipped: "absent needs the whole text, and this may be only a part.",
  masked: "A secret in it is hidden from you, so it cannot show what is absent, or what stands in that place.",
  notInPart: "It is not in this text, which may be only a part. Ask for more, or for the right part.",
  missing: "It does not contain that text.",
  present: "It holds the text that should be absent.",
  unmatched: "It does not match.",
};

export class Signoff {
  /** The model has stopped without proof, and was asked for it. */
  hasAsked = false;
  #failedFinishes = 0;
  #isProven = false;
  #answer = "";

  constructor(private readonly run: Run, private readonly examiner: Examiner, private readonly userChecks: Check[]) {}

  /** Answers the tool `finish`. */
  async finish({ agent, args }: Call): Promise<Outcome> {
    if (agent.number !== undefined) return textOutcome("A sub-agent answers in plain text.", "policy");
    let checks: Check[];
    try {
      ({ checks } = parseShape(Finish, args, (problem) => new Error(problem)));
    } catch (error) {
      return textOutcome((error as Error).message, "bad_arguments");
    }
    this.#answer = String(args.answer);
    const gaps = await this.#gaps(checks);
    this.#isProven = !gaps;
    return gaps ? textOutcome(gaps, "unproven") : textOutcome("Accepted.");
  }

  /** The ending, if one of a reply's calls has brought it about. */
  afterCalls(made: MadeCall[]): Ending | undefined {
    const answer = this.#answer;
    if (this.#isProven) return { outcome: "finished", answer };
    if (!made.some(({ name }) => name === FINISH.name) || ++this.#failedFinishes < MAX_FAILED_FINISHES) return;
    return { outcome: "unproven", answer, reason: t("proof.tooManyFailures", { count: MAX_FAILED_FINISHES }) };
  }

  /** The ending for an answer in plain text, or undefined when the model has been asked for proof. */
  async afterText(text: string): Promise<Ending | undefined> {
    const answer = this.#answer = text.trim() ? text : this.#answer;
    const gaps = await this.#gaps([]);
    this.run.signal.throwIfAborted();
    if (!gaps) return { outcome: "finished", answer };
    if (this.hasAsked) {
      const unlessChanged = this.run.changes.hasFailedClaim ? "proof.claimFailed" : "proof.userCheckFailed";
      const reason = t(this.run.changes.needProof ? "proof.notGiven" : unlessChanged);
      return { outcome: "unproven", answer, reason };
    }
    this.hasAsked = true;
    this.run.record({ kind: "note", text: gaps });
  }

  /** Makes the model's checks and the user's, and says what is still lacking. Empty when nothing is. */
  async #gaps(modelChecks: Check[]): Promise<string> {
    const checks: Finding[] = [];
    for (const check of modelChecks) checks.push(await this.examiner.examine(check, "model"));
    for (const check of this.userChecks) checks.push(await this.examiner.examine(check, "user"));
    if (checks.length > 0 && !this.run.stoppedAs) this.run.record({ kind: "proof", checks });
    const gaps = checks.filter(({ passed }) => !passed).map(({ claim, by, problem, observed }) =>
      `${by === "user" ? "Your owner's check" : "Check"} ${JSON.stringify(claim)} failed. ${ADVICE[problem!]}` +
      (observed ? ` Observed, as data: ${JSON.stringify(observed)}` : "")
    );
    const why = this.run.changes.needProof
      ? "Things may have changed"
      : this.run.changes.hasFailedClaim && "A check of yours failed";
    if (why && modelChecks.length === 0) gaps.push(demandFor(why));
    return gaps.join("\n");
  }
}

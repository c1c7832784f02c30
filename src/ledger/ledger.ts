// The four operations, for every interface: the command line, MCP and the hooks.
import type * as z from "zod/mini";
import shapes from "../../policy/secrets.json" with { type: "json" };
import { asFailure, EXIT, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { parseShape } from "../base/shape.ts";
import { clipMiddle } from "../base/text.ts";
import { Mask } from "../guard/mask.ts";
import { approvedRoots } from "../guard/root_rules.ts";
import { Tampered } from "../trail/reader.ts";
import { addedClaims, addedCriteria, named, refuseOver } from "./additions.ts";
import { CheckRunner } from "./checks/runner.ts";
import type { OwnedCriterion } from "./criterion.ts";
import type { Additions, Author, Checkpoint, Run } from "./events.ts";
import { Examiner } from "./examiner.ts";
import { signoffGaps } from "./gaps.ts";
import { Gates } from "./gates.ts";
import { type Input, INPUTS, type Operation } from "./input.ts";
import type { Judgement } from "./judgement.ts";
import { observe, type Observed } from "./observe.ts";
import { gapsInReply, type Reply } from "./reply.ts";
import { PROOF } from "./rules.ts";
import { LedgerStore } from "./store.ts";
import type { Surroundings } from "./surroundings.ts";
import { type Watcher, Witness } from "./witness.ts";

/** Only the command line has one, and only once `host.token` has been read. */
export interface Operator {
  /** Throws unless the person at the terminal says yes. */
  confirm(question: string): Promise<void>;
}

const UNWATCHED: Watcher = { signal: new AbortController().signal, onOutput: () => {} };

export class Ledger {
  readonly store: LedgerStore;
  readonly examiner: Examiner;
  readonly gates: Gates;
  readonly #by: Author;
  readonly #mask = new Mask(shapes);

  /** Refuses a project that could not be given to a check, such as the user's home. */
  constructor(private readonly around: Surroundings, private readonly operator?: Operator) {
    approvedRoots([around.project.root], false, around.project.home);
    this.store = new LedgerStore(around.project);
    this.examiner = new Examiner(around);
    this.#by = operator ? "operator" : "agent";
    this.gates = new Gates(this.store, this.examiner, this.#by, this.#mask);
  }

  /** Bad input throws, and then nothing was recorded. */
  perform(operation: Operation, given: unknown, watcher: Watcher = UNWATCHED): Promise<Reply> {
    const input = <Value>(shape: z.ZodMiniType<Value>): Value =>
      parseShape(shape, given, (problem) => failure("ledger.badInput", { operation, problem }, EXIT.usage));
    if (operation === "assess") return this.assess(input(INPUTS.assess));
    if (operation === "checkpoint") return this.checkpoint(input(INPUTS.checkpoint), watcher);
    return operation === "verify" ? this.gates.verify(input(INPUTS.verify)) : this.gates.close(input(INPUTS.close));
  }

  async assess(input: Input<"assess">): Promise<Reply> {
    const { examiner } = this;
    const standing = [...await this.#operatorsOpenCriteria(), ...examiner.unapprovedCriteria()];
    const additions = await this.#additions({ claims: [], criteria: standing }, input);
    await this.#vetCriteria(additions);
    await this.#confirmWaivers(additions, additions.claims);
    const baseline = await examiner.worktree.baseline();
    const worktree = await examiner.worktree.fingerprint(baseline);
    const task = {
      root: this.around.project.root,
      summary: this.#mask.text(input.summary),
      task_kind: input.task_kind,
    };
    const criteria = [...standing, ...additions.criteria];
    const run = await this.store.start({
      kind: "assess",
      data: { ...task, baseline, worktree, ...additions, criteria },
    });
    const judged = await examiner.judge(run);
    const checks = judged.checks.map(({ id, status, origin }) => ({ id, status, origin }));
    return this.#progress(run, judged, () => true, checks);
  }

  async checkpoint(input: Input<"checkpoint">, watcher: Watcher = UNWATCHED): Promise<Reply> {
    const { examiner, store } = this;
    const earlier = await store.find(input.run_id);
    const before = await examiner.judge(earlier);

    // A fetch or a person may take long, so both come before the lock, and the rest is worked out again under it.
    const draft = await this.#additions(earlier, input);
    await this.#vetCriteria(draft);
    const claims = [...earlier.claims, ...draft.claims];
    const criteria = await examiner.criteria([...earlier.criteria, ...draft.criteria]);
    const toRun = [...new Set(input.run_checks)].map((id) => named("criterion", id, criteria));
    const observed: Observed[] = [];
    for (const given of input.evidence ?? []) {
      if (given.kind === "check") named("criterion", given.criterion, criteria);
      const claim = given.claim === undefined ? undefined : named("claim", given.claim, claims);
      observed.push(await observe(this.around, given, claim, watcher.signal));
    }
    await this.#confirmWaivers(draft, claims);
    const recorded = await store.update(earlier.id, async (run, append) => {
      const data = await this.#checkpointData(run, input, observed, draft);
      for (const statement of data.statements) {
        statement.despite = before.evidence.filter(({ claim, effect }) => claim === statement.id && effect === "stale")
          .map(({ id }) => id);
      }
      await append({ kind: "checkpoint", data });
      return data;
    });

    const outputs = new Map<string, string>();
    const witness = new Witness(this.around, store, examiner);
    for (const criterion of toRun) {
      if (!watcher.signal.aborted) outputs.set(criterion.id, await witness.runCheck(earlier, criterion, watcher));
    }
    const run = await store.find(earlier.id);
    const judged = await examiner.judge(run);
    const checks = judged.checks.filter(({ id }) => outputs.has(id)).map(({ id, status, counts, result }) => {
      const output = clipMiddle(
        outputs.get(id)!,
        Math.ceil(PROOF.limits.outputInReply * 2 / (outputs.size + 1)),
        () => "\n…\n",
        0.25,
      );
      return { id, status, counts, exit_code: result?.exit_code, output: status === "passed" ? undefined : output };
    });
    const touched = new Set([...recorded.claims, ...recorded.statements].map(({ id }) => id));
    const hasChanged = ({ id, status }: Reply["claims"][number]): boolean =>
      touched.has(id) || before.claims.some((old) => old.id === id && old.status !== status);
    return this.#progress(run, judged, hasChanged, checks.length > 0 ? checks : undefined);
  }

  #progress(
    run: Run,
    judged: Judgement,
    isShown: (claim: Reply["claims"][number]) => boolean,
    checks: Reply["checks"],
  ): Reply {
    const claims = judged.claims.filter(isShown).map(({ id, status }) => ({ id, status }));
    return { run_id: run.id, claims, checks, ...gapsInReply(signoffGaps(run, judged), [t("next.close")]) };
  }

  async #additions(
    known: Pick<Run, "claims" | "criteria">,
    input: Pick<Input<"assess">, "claims" | "criteria">,
  ): Promise<Additions> {
    const given = input.criteria ?? [];
    const criteria = addedCriteria(await this.examiner.criteria(known.criteria), given, this.#by);
    return { by: this.#by, criteria, ...addedClaims(known.claims, this.#mask.value(input.claims ?? []), this.#by) };
  }

  /** None can be taken back, so one that cannot run would shut the gate for good. */
  async #vetCriteria({ criteria }: Additions): Promise<void> {
    for (const criterion of criteria) {
      const { id, check } = criterion;
      if (check.network && !this.examiner.hasNetwork(criterion)) throw failure("ledger.noNetwork", { id });
      await new CheckRunner(this.around).vet(check).catch((error) => {
        throw failure("ledger.cannotRun", { id, reason: this.#mask.text(asFailure(error).message) });
      });
    }
  }

  async #checkpointData(
    run: Run,
    input: Input<"checkpoint">,
    observed: Observed[],
    draft: Additions,
  ): Promise<Checkpoint> {
    const additions = await this.#additions(run, input);
    // Another writer may have taken the ids that were foreseen for the new claims.
    const ids = new Map(draft.claims.map(({ id }, index) => [id, additions.claims[index]?.id]));
    const renamed = additions.claims.length === draft.claims.length ? ids : undefined;
    refuseOver("evidence", run.evidence.length + observed.length);
    const evidence = observed.map((item, index) => ({
      ...item,
      id: `e${run.evidence.length + index + 1}`,
      claim: renamed?.get(item.claim!) ?? item.claim,
      context: item.context && this.#mask.text(item.context),
    }));
    const { decisions = [], failures = [], risk } = input;
    return { ...additions, evidence, ...this.#mask.value({ decisions, failures, risk }) };
  }

  async #confirmWaivers({ statements }: Additions, claims: Run["claims"]): Promise<void> {
    for (const { id, reason } of statements.filter(({ status }) => status === "waived")) {
      await this.operator!.confirm(
        t("ledger.confirmWaiver", { id, text: named("claim", id, claims).text, reason: reason! }),
      );
    }
  }

  /** Starting afresh must not shed what the operator asked of an unfinished run. */
  async #operatorsOpenCriteria(): Promise<OwnedCriterion[]> {
    const last = await this.store.read(undefined).catch((error) => {
      if (!(error instanceof Tampered)) throw error;
    });
    return !last || last.signoff || this.operator ? [] : last.criteria.filter(({ origin }) => origin === "operator");
  }
}

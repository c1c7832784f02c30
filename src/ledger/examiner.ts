// Looks at the project as it is now, for a run: which criteria apply, and what has changed since it was observed.
import { mergedCriteria } from "./additions.ts";
import { type CheckSpec, type Criterion, isOwners, keyOf, type Origin, type OwnedCriterion } from "./criterion.ts";
import type { Conditions, Run } from "./events.ts";
import { type Judgement, judgeRun, type Present } from "./judgement.ts";
import { isCurrent } from "./observe.ts";
import { hashOfProjectFile } from "./project_file.ts";
import { pinnedPolicy, policyInProject } from "./project_policy.ts";
import { ledgerSettings } from "./settings.ts";
import type { Surroundings } from "./surroundings.ts";
import { Worktree } from "./worktree/worktree.ts";

const owned = (criteria: Criterion[] = [], origin: Origin): OwnedCriterion[] =>
  criteria.map((criterion) => ({ ...criterion, origin }));

export class Examiner {
  readonly worktree: Worktree;

  constructor(private readonly around: Surroundings) {
    this.worktree = new Worktree(around);
  }

  /** The owner's checks as they stand now, and those that were `recorded` in the run. */
  async criteria(recorded: OwnedCriterion[]): Promise<OwnedCriterion[]> {
    const { project } = this.around;
    const { checks } = await ledgerSettings(project.home);
    return mergedCriteria(owned(pinnedPolicy(project)?.checks, "project"), owned(checks, "operator"), recorded);
  }

  /** A run records these at its start, so that deleting the file lifts nothing. The pinned copy overrules an edit. */
  unapprovedCriteria(): OwnedCriterion[] {
    const pinned = pinnedPolicy(this.around.project)?.checks ?? [];
    const inFile = policyInProject(this.around.project)?.checks ?? [];
    return owned(inFile.filter(({ id }) => !pinned.some((approved) => approved.id === id)), "unapproved");
  }

  hasNetwork(criterion: OwnedCriterion): boolean {
    return Boolean(pinnedPolicy(this.around.project)?.network || (criterion.check.network && isOwners(criterion)));
  }

  async conditions(run: Run, spec: CheckSpec): Promise<Conditions> {
    return { worktree: await this.worktree.fingerprint(run.baseline), inputs: await this.#inputs(spec) };
  }

  /** `worktree` is a fingerprint that has only just been taken. */
  async present(run: Run, worktree?: string): Promise<Present> {
    const criteria = await this.criteria(run.criteria);
    const conditions = new Map<string, Conditions>();
    for (const { spec } of run.results) {
      if (conditions.has(keyOf(spec))) continue;
      worktree ??= await this.worktree.fingerprint(run.baseline);
      conditions.set(keyOf(spec), { worktree, inputs: await this.#inputs(spec) });
    }
    const outdated = new Set<string>();
    const same = Map.groupBy(
      run.evidence,
      ({ source, ref, sha256, binding }) => JSON.stringify([source, ref, sha256, binding]),
    );
    for (const items of same.values()) {
      if (!await isCurrent(this.around, items[0]!)) { for (const { id } of items) outdated.add(id); }
    }
    return { criteria, conditions, outdated };
  }

  async judge(run: Run, worktree?: string): Promise<Judgement> {
    return judgeRun(run, await this.present(run, worktree));
  }

  async #inputs({ inputs = [] }: CheckSpec): Promise<string> {
    const hashes: string[] = [];
    for (const path of inputs) hashes.push(await hashOfProjectFile(this.around.project, path) || "-");
    return hashes.join(" ");
  }
}

// Holds a signoff's receipt against the files that are checked out. It keeps no cache, so it needs no home.
import { relative } from "node:path";
import { failure } from "../../base/failure.ts";
import { realPathOf } from "../../guard/roots.ts";
import { policyInProject } from "../project_policy.ts";
import type { Surroundings } from "../surroundings.ts";
import { indexKey } from "../worktree/git_index.ts";
import { IgnoreRules, Ignoring, type Scope } from "../worktree/ignoring.ts";
import { Repository } from "../worktree/repository.ts";
import { digestOf, Survey } from "../worktree/snapshot.ts";
import { walk } from "../worktree/walk.ts";
import { hasCheck, type SignoffStatement } from "./statement.ts";

/** The signer's ignore rules, but for two things: they hide nothing that the checkout tracks, and `leftOut` never counts. */
class CheckoutIgnoring extends Ignoring {
  readonly #repository: Repository;

  constructor(root: string, rules: IgnoreRules, private readonly leftOut: string[]) {
    super(root, rules);
    this.#repository = new Repository(`${root}.`);
  }

  override matcher(scope: Scope): (name: string, isFolder: boolean) => boolean {
    const isMatched = super.matcher(scope);
    return (name, isFolder) => this.leftOut.includes(scope.folder + name) || isMatched(name, isFolder);
  }

  /** The rules may call a folder another repository's, which here is this one's. */
  override isTracked(scope: Scope, name: string): boolean {
    const path = scope.folder + name;
    return !this.leftOut.includes(path) &&
      (super.isTracked(scope, name) || this.#repository.tracked().has(indexKey(path)));
  }
}

/** Throws, with the cause, unless they agree. `given` are the files of the receipt and its key, which may have come later. */
export async function holdAgainstCheckout(
  around: Surroundings,
  statement: SignoffStatement,
  given: string[],
): Promise<void> {
  const { project } = around;
  const { data: rules } = IgnoreRules.safeParse(statement.predicate.baseline.ignore);
  if (!rules) throw failure("worktree.badBaseline");
  const signed = statement.subject[0]!.digest.sha256 ?? "";
  const own = given.map((path) => relative(project.root, path)).filter((path) => !path.startsWith("../"));
  const [first, ...others] = own.length === 0 ? [[]] : [own, [], ...own.length > 1 ? own.map((path) => [path]) : []];
  let found = await fingerprint(around, rules, first!);
  for (const leftOut of others) {
    if (found !== signed && await fingerprint(around, rules, leftOut) === signed) found = signed;
  }
  if (found !== signed) throw failure("receipt.otherTree", { root: project.root, signed, found });

  const lacking = (policyInProject(project)?.checks ?? []).filter(({ check }) => !hasCheck(statement, check));
  if (lacking.length > 0) throw failure("receipt.lacksChecks", { ids: lacking.map(({ id }) => id).join(", ") });
}

async function fingerprint(
  { project, compartment }: Surroundings,
  rules: IgnoreRules,
  leftOut: string[],
): Promise<string> {
  const root = project.root.replace(/\/?$/, "/");
  const ignoring = new CheckoutIgnoring(root, rules, leftOut);
  const listings = walk({ root, ignoring, skipped: project.home ? [realPathOf(project.home)] : [] });
  return await digestOf({ rules: "", folders: await new Survey(root, compartment).folders(listings) });
}

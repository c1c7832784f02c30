// Runs a check in its sandbox.
import { resolve } from "node:path";
import shapes from "../../../policy/secrets.json" with { type: "json" };
import { asFailure, failure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { commandText } from "../../guard/arguments.ts";
import { isEmptyFolder, type Mount } from "../../guard/enclosure.ts";
import { Mask } from "../../guard/mask.ts";
import { holdPlaceholders } from "../../guard/placeholders.ts";
import { type Confine, IS_DARWIN, provenSandbox } from "../../guard/proven_sandbox.ts";
import { rootRules } from "../../guard/root_rules.ts";
import { isWithin, kindOf, realPathOf, type RootRules } from "../../guard/roots.ts";
import type { CheckSpec } from "../criterion.ts";
import type { CheckOutcome } from "../events.ts";
import { readProjectFile } from "../project_file.ts";
import { pinnedPolicy } from "../project_policy.ts";
import { hazardInArgv } from "../risk.ts";
import type { Surroundings } from "../surroundings.ts";
import { type Trial, tryOnCopies } from "./base_trial.ts";
import { CheckSandbox } from "./check_sandbox.ts";
import {
  approveProject,
  folderMounts,
  isCover,
  type Repository,
  repositoryOf,
  withoutWriting,
} from "./project_view.ts";
import { makeScratch } from "./scratch.ts";
import { type Toolchains, toolchainsFor } from "./toolchains.ts";

export interface CheckJob {
  spec: CheckSpec;
  /** Already decided from the owner's policy. `spec.network` is only a wish. */
  network: boolean;
  signal: AbortSignal;
  /** Masked text, as it comes. */
  onOutput(text: string): void;
}

export interface CheckEnding {
  /** `not_started`: refused, or no such program or folder. `output` then says why. */
  outcome: CheckOutcome;
  exit_code?: number;
  duration_ms: number;
  /** Masked and bounded, keeping its start and its end. */
  output: string;
}

/** Makes an index in which git takes the tracked files among its arguments for unchanged. */
const OVERLOOK = `cd "$1"; cp "$2" /scratch/index; shift 2
  export GIT_INDEX_FILE=/scratch/index
  git --literal-pathspecs ls-files -z -- "$@" | git update-index --no-split-index -z --skip-worktree --stdin`;

export class CheckRunner {
  readonly #rules: RootRules;
  #confine?: Confine;

  constructor(private readonly around: Surroundings) {
    this.#rules = rootRules(around.project.home);
  }

  /** Throws for a check that is mistaken. A folder or script that the task has yet to make is no mistake. */
  async vet(spec: CheckSpec): Promise<void> {
    const cwd = this.#placeOf(spec);
    await this.#vetInputs(spec);
    if (kindOf(cwd) && !/^\S*\/\S*$/.test(spec.argv[0]!)) this.#toolchainsOf(spec, cwd);
  }

  /** Throws when there is no sandbox. */
  async run(job: CheckJob): Promise<CheckEnding> {
    const { root, home } = this.around.project;
    const confine = await this.#proveSandbox();
    try {
      using scratch = makeScratch(home);
      const sandbox = this.#admit(job, confine, scratch.path);
      await this.#vetInputs(job.spec);
      // Git and formatters pass an empty folder by, and would not a file.
      using _placeholders = holdPlaceholders(root, true);
      return await sandbox.run(await this.#view(sandbox, repositoryOf(root, this.#rules)), false);
    } catch (error) {
      return { outcome: "not_started", duration_ms: 0, output: explanationOf(error) };
    }
  }

  /** `files` are those of the worktree that count, as paths from the root. */
  async tryOnBase(job: CheckJob, commit: string, files: string[]): Promise<Trial> {
    const { root, home } = this.around.project;
    const confine = await this.#proveSandbox();
    try {
      if (IS_DARWIN) throw failure("check.noCopyOnDarwin");
      const repository = repositoryOf(root, this.#rules);
      if (!repository || !/^[0-9a-f]{40,64}$/.test(commit)) throw failure("check.noRepository", { root });
      using scratch = makeScratch(home);
      const sandbox = this.#admit(job, confine, scratch.path);
      const view = await this.#view(sandbox, repository);
      const { inputs = [] } = job.spec;
      return await tryOnCopies(sandbox, { repository, view, readable: this.#readable(), commit, files, inputs });
    } catch (error) {
      return { outcome: "inconclusive", detail: t("check.noCopy", { reason: explanationOf(error) }), output: "" };
    }
  }

  async #proveSandbox(): Promise<Confine> {
    return this.#confine ??= await provenSandbox(this.around.compartment, this.#rules);
  }

  /** Throws, saying why, for a check that is not to start. */
  #admit(job: CheckJob, confine: Confine, scratch: string): CheckSandbox {
    const [{ project }, rules] = [this.around, this.#rules];
    approveProject(project.root, rules);
    const cwd = this.#placeOf(job.spec);
    if (!kindOf(cwd)?.isDirectory) throw failure("guard.cwdMissing", { path: job.spec.cwd ?? "." });
    const toolchains = this.#toolchainsOf(job.spec, cwd);
    return new CheckSandbox(job, { project, rules, confine, toolchains, cwd, scratch });
  }

  /** Where it would run, unless it may never. */
  #placeOf({ argv, cwd: path = "." }: CheckSpec): string {
    const { root, home } = this.around.project;
    if ([...argv, path].some((word) => word.includes("\0"))) throw failure("guard.nul");
    const cwd = realPathOf(resolve(root, path));
    if (!isWithin(cwd, root)) throw failure("check.cwdOutside", { path, root });
    const hazard = hazardInArgv(argv, { cwd, root, home, userHome: this.#rules.userHome });
    if (hazard) throw failure("check.risky", { reason: hazard.reason });
    return cwd;
  }

  #toolchainsOf({ argv }: CheckSpec, cwd: string): Toolchains {
    const toolchains = toolchainsFor(argv[0]!, cwd, this.around.project.root, this.#rules);
    if (!toolchains.hasProgram) {
      const name = oneLine(commandText(argv.slice(0, 1)), 200);
      throw failure(/\s/.test(argv[0]!) ? "guard.notAShell" : "check.noProgram", { name });
    }
    return toolchains;
  }

  /** A pass would outlive any change to an input that cannot be hashed. One that is absent is bound as absent. */
  async #vetInputs({ inputs = [] }: CheckSpec): Promise<void> {
    const { project } = this.around;
    for (const path of inputs) {
      const info = kindOf(realPathOf(resolve(project.root, path)));
      if (info ? info.isDirectory : /[*?]/.test(path)) throw failure("check.inputNotAFile", { path });
      if (info) await readProjectFile(project, path);
    }
  }

  /** The project's mounts, with an index that keeps git from reporting a cover as a change. */
  async #view(sandbox: CheckSandbox, repository: Repository | undefined): Promise<Mount[]> {
    const { root } = this.around.project;
    const view = folderMounts(root, this.#readable(), this.#rules, repository?.common);
    const covered = view.filter(isCover).map(({ path }) => path).filter((path) =>
      isWithin(path, root) && !isWithin(path, `${root}/.git`) && !isEmptyFolder(path)
    );
    const index = `${repository?.own}/index`;
    if (IS_DARWIN || !repository || covered.length === 0 || !kindOf(index)?.isFile) return view;
    return await sandbox.chore(OVERLOOK, [root, index, ...covered], withoutWriting(view)).then(
      () => [...view, { path: index, access: "read", from: `${sandbox.setting.scratch}/index` }],
      // Most checks never ask git.
      () => view,
    );
  }

  #readable(): string[] {
    return pinnedPolicy(this.around.project)?.readable ?? [];
  }
}

function explanationOf(error: unknown): string {
  return new Mask(shapes).text(asFailure(error).message);
}

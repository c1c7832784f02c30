// Takes one request from the journal, through the verdict and the owner, into the sandbox.
import shapes from "../../policy/secrets.json" with { type: "json" };
import type { Compartment } from "../base/compartment.ts";
import { asFailure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { isRefusal, type Job, type Refusal, type RunExit, type RunRequest } from "../base/machine_protocol.ts";
import { commandText } from "./arguments.ts";
import { RULES } from "./command_rules.ts";
import { judgeAtEveryTier } from "./denials.ts";
import { planEnclosure } from "./enclosure.ts";
import { machineFacts } from "./facts.ts";
import { FolderMemory } from "./folder_memory.ts";
import { type Entry, Journal } from "./journal.ts";
import { Mask } from "./mask.ts";
import { judgeDirectory, judgePath, refusal } from "./path_verdict.ts";
import { holdPlaceholders } from "./placeholders.ts";
import { coveredAmongPrograms } from "./programs.ts";
import { type Confine, dropOutdatedProof, provenSandbox } from "./proven_sandbox.ts";
import { explainingRefusal, rootRules } from "./root_rules.ts";
import { kindOf, realPathOf, RootRefused, type RootRules } from "./roots.ts";
import { supervise } from "./supervise.ts";
import { type Survey, Surveyor } from "./survey.ts";
import { judge, type Limits, type Permit } from "./verdict.ts";

export type Confirm = (question: string, signal?: AbortSignal) => Promise<"yes" | "no" | "nobody">;

const NO_SUCH_PROGRAM = 127;

export class Guard implements AsyncDisposable {
  readonly journal: Journal;
  readonly #mask = new Mask(shapes);
  readonly #rules: RootRules;
  readonly #facts: ReturnType<typeof machineFacts>;
  readonly #surveyor: Surveyor;
  readonly #programs = new FolderMemory((folder) => coveredAmongPrograms(folder, this.#rules));
  #confine?: Confine;

  /** A guard for `one` command does not spend time on remembering the roots. */
  constructor(
    home: string,
    readonly limits: Limits,
    private readonly compartment: Pick<Compartment, "program">,
    private readonly confirm: Confirm,
    commands: "one" | "many" = "many",
  ) {
    this.journal = new Journal(home, this.#mask);
    this.#rules = rootRules(home);
    this.#facts = machineFacts(limits.roots, this.#rules);
    this.#surveyor = new Surveyor(this.#rules, commands === "many");
  }

  /** Throws only when the request cannot be journalled, and then nothing has run. */
  async run(request: RunRequest, job: Job): Promise<RunExit | Refusal> {
    const cwd = request.cwd || (this.limits.roots[0] ?? "");
    await using entry = await this.journal.begin({ requestId: job.id, argv: request.argv, cwd });
    const ending = await this.#carryOut(request, job, entry)
      .catch((error) => ({ reason: "sandbox_unavailable", detail: asFailure(error).message }));
    if (isRefusal(ending)) {
      await entry.end("refused", `${ending.reason}: ${ending.detail}`);
      return { ...ending, detail: this.#mask.text(ending.detail) };
    }
    // The command has run, so its result is given whatever becomes of this line.
    entry.end(ending.status === "completed" ? "ran" : ending.status, `exit ${ending.exit_code}`).catch(() => {});
    return ending;
  }

  verdictOn(request: RunRequest): Permit | Refusal {
    return judge(request, this.limits, this.#facts);
  }

  /** The real working directory: the first root when none is given. A relative one starts there. */
  workingDirectory(cwd: string | undefined): string | Refusal {
    return judgeDirectory(cwd, this.limits.roots, this.#facts);
  }

  /** Refuses a path that, links resolved, is outside the roots or a credential, or for a write, runs later. */
  judgePath(path: string, cwd: string, access: "read" | "write"): Refusal | undefined {
    return judgePath(path, access, { roots: this.limits.roots, cwd, facts: this.#facts });
  }

  /** The rules that hold at every tier, for a command that will not be sandboxed. */
  judgeArgv(argv: string[], cwd: string): Refusal | undefined {
    return judgeAtEveryTier(argv, { roots: this.limits.roots, cwd, facts: this.#facts });
  }

  /** Spares the first request the search of the roots. A fault is left for that request to meet and report. */
  warmUp(): void {
    try {
      this.#survey();
    } catch {
      return;
    }
  }

  #survey(): Survey {
    // A root that has become a link would take the mount elsewhere.
    const moved = this.limits.roots.find((root) => realPathOf(root) !== root || !kindOf(root)?.isDirectory);
    if (moved) throw new RootRefused("notFolder", moved);
    return this.#surveyor.survey(this.limits.roots);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.journal.close();
  }

  async #carryOut(request: RunRequest, job: Job, entry: Entry): Promise<RunExit | Refusal> {
    const permit = this.verdictOn(request);
    if (isRefusal(permit)) return permit;
    const declined = permit.needsConfirmation && await this.#askOwner(request, permit, job, entry);
    if (declined) return declined;
    if (!permit.program) {
      job.onOutput(this.#mask.text(`${t("guard.noSuchProgram", { name: commandText(permit.argv.slice(0, 1)) })}\n`));
      return { exit_code: NO_SUCH_PROGRAM, status: "completed", timed_out: false, truncated: false, duration_ms: 0 };
    }
    const confine = this.#confine ??= await provenSandbox(this.compartment, this.#rules);
    using placeholders = new DisposableStack();
    if (!permit.rule) { for (const root of this.limits.roots) placeholders.use(holdPlaceholders(root, true)); }
    const enclosure = explainingRefusal(() =>
      planEnclosure(permit, {
        roots: this.limits.roots,
        rules: this.#rules,
        folders: this.#facts.folders,
        survey: () => this.#survey(),
        coveredIn: (folder) => this.#programs.listingOf(folder),
      })
    );
    if (isRefusal(enclosure)) return enclosure;
    const { defaultMs, longestMs, outputCharacters: cap } = RULES.limits;
    const timeoutMs = Math.min(request.timeout_ms! > 0 ? request.timeout_ms! : defaultMs, longestMs);
    let firstOutput = "";
    const exit = await supervise(await confine(enclosure), { timeoutMs, cap, mask: this.#mask }, {
      signal: job.signal,
      onOutput(text): void {
        firstOutput ||= text;
        job.onOutput(text);
      },
    });
    if (dropOutdatedProof(this.#rules.warrantHome, firstOutput)) this.#confine = undefined;
    return exit;
  }

  async #askOwner({ argv }: RunRequest, { cwd }: Permit, job: Job, entry: Entry): Promise<Refusal | undefined> {
    const question = t("guard.confirm", { command: commandText(argv), cwd: commandText([cwd]) });
    const withdrawn = AbortSignal.any([job.signal, AbortSignal.timeout(RULES.limits.confirmMs)]);
    const answer = await this.confirm(question, withdrawn);
    if (answer === "no") return refusal("confirmation_declined", "guard.declined");
    if (answer === "nobody" || job.signal.aborted) return refusal("confirmation_required", "guard.nobody");
    await entry.note("permission", "confirmed");
  }
}

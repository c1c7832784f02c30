// The sandbox of one check: the machine as it sees it, and running things there.
import policy from "../../../policy/checks.json" with { type: "json" };
import sandbox from "../../../policy/sandbox.json" with { type: "json" };
import shapes from "../../../policy/secrets.json" with { type: "json" };
import { Failure, reasonOf } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { variables } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import type { Job, RunExit } from "../../base/machine_protocol.ts";
import { oneLine } from "../../base/text.ts";
import { type Enclosure, type Mount, reading, replacing, userMounts } from "../../guard/enclosure.ts";
import { userSettings } from "../../guard/git_view.ts";
import { Mask } from "../../guard/mask.ts";
import { BARE, type Confine, IS_DARWIN } from "../../guard/proven_sandbox.ts";
import type { RootRules } from "../../guard/roots.ts";
import { supervise } from "../../guard/supervise.ts";
import type { CheckOutcome } from "../events.ts";
import type { Project } from "../project.ts";
import { PROOF } from "../rules.ts";
import { type Cache, cacheMounts, cachesOf } from "./caches.ts";
import { KeptOutput } from "./output.ts";
import type { CheckEnding, CheckJob } from "./runner.ts";
import type { Toolchains } from "./toolchains.ts";

/** The sandbox's own failure exits with 1 as a test's does, so a first line says that it got as far as the check. */
const STARTED = "started\n";
const STARTER = ["/bin/sh", "-c", 'exec 2>&1; echo started; exec "$@"', "sh"];
/** What a shell exits with for a program that it cannot find or run. */
const NOT_RUN = [126, 127];
const GIT_CONFIG = "/etc/gitconfig";
const GIT_IGNORE = "/etc/gitignore";

export interface Setting {
  project: Project;
  rules: RootRules;
  confine: Confine;
  toolchains: Toolchains;
  /** A real path in the project. */
  cwd: string;
  /** A folder of ours that lasts as long as the check. */
  scratch: string;
}

export class CheckSandbox {
  readonly #mask = new Mask(shapes);
  readonly #userHome: string;
  readonly #caches: Cache[];

  constructor(private readonly job: CheckJob, readonly setting: Setting) {
    this.#userHome = setting.rules.userHome ?? "/home/user";
    this.#caches = cachesOf(setting.project, this.#userHome, setting.rules);
  }

  /** Runs the check with `view` as its project. Any overlay in it is read-only where there are none to be had. */
  async run(view: Mount[], forgets: boolean): Promise<CheckEnding> {
    const { spec, network, onOutput } = this.job;
    const overlays = [...cacheMounts(this.#caches, { canOverlay: true, network, forgets }), ...view]
      .filter(({ access }) => access === "overlay");
    const canOverlay = !IS_DARWIN && (overlays.length === 0 || await this.#canMount(overlays));
    const enclosure = this.#enclosure([...STARTER, ...spec.argv], [
      ...cacheMounts(this.#caches, { canOverlay, network, forgets }),
      ...view.map((mount): Mount => mount.access === "overlay" && !canOverlay ? { ...mount, access: "read" } : mount),
    ]);
    const kept = new KeptOutput();
    let hasStarted: boolean | undefined;
    const exit = await this.#supervise({ ...enclosure, network }, spec.timeout_ms ?? PROOF.limits.checkMs, (text) => {
      if (hasStarted === undefined && (hasStarted = text.startsWith(STARTED))) text = text.slice(STARTED.length);
      kept.add(text);
      if (text) onOutput(text);
    });
    return {
      outcome: outcomeOf(exit, hasStarted),
      exit_code: hasStarted && exit.status === "completed" ? exit.exit_code : undefined,
      duration_ms: exit.duration_ms,
      // Without its colours, a text may show a secret whole.
      output: this.#mask.text(kept.text()),
    };
  }

  /** Runs a fixed script of ours from /tmp, with no network and the scratch folder writable. Throws when it fails. */
  async chore(script: string, words: string[], view: Mount[]): Promise<void> {
    const mounts: Mount[] = [...view, { path: "/scratch", access: "write", from: this.setting.scratch }];
    const { env, ...enclosure } = this.#enclosure(["/bin/sh", "-ec", script, "sh", ...words], mounts);
    const PATH = [BARE.env.PATH, env.PATH].join(":");
    await this.#succeed({ ...enclosure, cwd: "/tmp", env: { ...env, PATH } });
  }

  #canMount(mounts: Mount[]): Promise<boolean> {
    return this.#succeed({ ...BARE, argv: ["/bin/sh", "-c", ":"], mounts }).then(() => true, () => false);
  }

  async #succeed(enclosure: Enclosure): Promise<void> {
    const kept = new KeptOutput();
    const { exit_code, status } = await this.#supervise(enclosure, policy.limits.choreMs, (text) => kept.add(text));
    if (exit_code !== 0) throw new Failure(oneLine(kept.text(), 300) || status);
  }

  async #supervise(enclosure: Enclosure, timeoutMs: number, onOutput: Job["onOutput"]): Promise<RunExit> {
    const launch = await this.setting.confine(enclosure);
    const limits = { timeoutMs, cap: Infinity, mask: this.#mask };
    return await supervise(launch, limits, { signal: this.job.signal, onOutput }).catch((error) => {
      throw new Failure(t("check.cannotStart", { reason: reasonOf(error) }));
    });
  }

  #enclosure(argv: string[], more: Mount[]): Enclosure {
    const { toolchains, cwd, scratch } = this.setting;
    const { passed, always, offline } = policy.environment;
    const home = this.#userHome;
    const git = userSettings(home);
    const isCache = ({ path }: Mount): boolean => this.#caches.some((cache) => cache.path === path);
    const mounts: Mount[] = [
      { path: home, access: "scratch" },
      { path: "/var/tmp", access: "scratch" },
      ...userMounts(home),
      ...toolchains.mounts.filter((mount) => !isCache(mount)),
      ...this.job.network
        ? sandbox.commands.online.filter(infoOf).map(reading)
        : [replacing("/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n")],
      replacing(GIT_CONFIG, `${git.config}${policy.git.settings}[core]\nexcludesFile = ${GIT_IGNORE}\n`),
      replacing(GIT_IGNORE, git.ignore),
      ...more,
    ];
    const env = {
      ...variables([...sandbox.commands.variables, ...passed]),
      ...{ ...always, ...!this.job.network && offline, ...toolchains.env },
      ...{ HOME: home, TMPDIR: "/tmp", GIT_CONFIG_SYSTEM: GIT_CONFIG },
    };
    const enclosure = { argv, cwd, env, mounts, network: false, isWritable: true, hidesAsEmpty: true };
    if (!IS_DARWIN) return { ...enclosure, hostname: "localhost" };
    // That sandbox cannot show one folder in place of another.
    return {
      ...enclosure,
      env: { ...env, HOME: scratch, TMPDIR: scratch, GIT_CONFIG_SYSTEM: "/dev/null" },
      mounts: [...mounts.filter((mount) => !("from" in mount)), { path: scratch, access: "write" }],
    };
  }
}

function outcomeOf({ status, exit_code }: RunExit, hasStarted = false): CheckOutcome {
  if (status !== "completed") return status === "timeout" ? "timed_out" : "cancelled";
  if (!hasStarted || NOT_RUN.includes(exit_code)) return "not_started";
  return exit_code === 0 ? "passed" : "failed";
}

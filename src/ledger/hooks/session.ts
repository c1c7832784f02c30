// What is remembered of one host session, in a small file of its own beside the project's ledger.
import * as z from "zod/mini";
import { writeFully } from "../../base/durable.ts";
import { unlessMissing } from "../../base/failure.ts";
import { infoOf, namesIn } from "../../base/files.ts";
import { inOurFormat, versionedJson } from "../../base/format.ts";
import { makePrivateFolder, variable } from "../../base/home.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { findProject, type Project } from "../project.ts";
import type { Baseline } from "../worktree/worktree.ts";
import { digestOf, type HookEvent } from "./event.ts";
import { HOOKS } from "./rules.ts";

const DAY_MS = 86_400_000;
const BLANK = 0x20;

const Failed = z.object({
  command: z.string(),
  errorClass: z.string(),
  exitCode: z.optional(z.number()),
  worktree: z.string(),
  /** How many more times it may fail like this before a retry is blind. */
  attemptsLeft: z.number(),
  refusals: z.number(),
});

/** A `warrant assess` in a shell, whose run's id was not seen. */
const Assessing = z.object({
  call: z.string(),
  from: z.number(),
  to: z.optional(z.number()),
  summary: z.optional(z.string()),
});

const State = z.object({
  began: z.number(),
  wasBriefed: z.optional(z.boolean()),
  /** Absent after the briefing when the folder took too long or could not be read. */
  start: z.optional(z.object({ baseline: z.custom<Baseline>(), worktree: z.string() })),
  /** Oldest first. */
  runs: z.array(z.string()),
  assessing: z.array(Assessing),
  failures: z.array(Failed),
  /** Stops that were blocked since one went through. */
  blocks: z.number(),
  wasAskedForRun: z.optional(z.boolean()),
  /** The gaps that the user was last told of. */
  conceded: z.optional(z.string()),
  /** The agent has only looked around since its work was last judged. */
  isIdle: z.optional(z.boolean()),
});

export type Failed = z.infer<typeof Failed>;
export type Assessing = z.infer<typeof Assessing>;
export type State = z.infer<typeof State>;

export class Session {
  readonly #folder: string;

  private constructor(readonly project: Project, private readonly name: string) {
    this.#folder = `${project.folder}/sessions`;
  }

  /** A link in the home remembers where the session began, so that a `cd` does not move it to another project. */
  static async of({ host, session, origin, cwd }: HookEvent, home: string): Promise<Session> {
    const name = await digestOf(host, session);
    const link = `${home}/sessions/${name}`;
    const linked = session ? unlessMissing(() => Deno.readLinkSync(link)) : undefined;
    const project = await findProject([origin, linked].find((path) => path && infoOf(path)) ?? cwd, home);
    if (session && linked !== project.root) {
      makePrivateFolder(`${home}/sessions`);
      const draft = `${link}.${crypto.randomUUID()}`;
      Deno.symlinkSync(project.root, draft);
      Deno.renameSync(draft, link);
    }
    return new Session(project, name);
  }

  /** The commonest folders that the ledger would refuse, told without loading it. */
  get isOutsideProjects(): boolean {
    const folder = `${this.project.root}/`.replace("//", "/");
    return [variable("HOME"), this.project.home].some((path) => `${path}/`.startsWith(folder));
  }

  read(): Promise<State> {
    return this.update((state) => state);
  }

  /** Hooks run side by side, so `change` gets the state under a lock. It is not synced: to lose it costs a reminder. */
  async update<Result>(change: (state: State) => Result): Promise<Result> {
    makePrivateFolder(this.#folder);
    const path = `${this.#folder}/${this.name}`;
    using file = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
    await file.lock(true);
    const state = stateAt(path) ?? { began: Date.now(), runs: [], assessing: [], failures: [], blocks: 0 };
    const result = change(state);
    overwrite(file, versionedJson(state));
    return result;
  }

  /** The project's other sessions that have been active since `time`. */
  async others(time = 0): Promise<State[]> {
    const states: State[] = [];
    for (const name of namesIn(this.#folder)) {
      const path = `${this.#folder}/${name}`;
      if (name === this.name || changedAt(path) < time) continue;
      using file = unlessMissing(() => Deno.openSync(path));
      await file?.lock(false);
      const state = file && stateAt(path);
      if (state) states.push(state);
    }
    return states;
  }

  pruneOld(): void {
    const oldest = Date.now() - HOOKS.limits.keptDays * DAY_MS;
    for (const folder of [this.#folder, `${this.project.home}/sessions`]) {
      for (const name of namesIn(folder)) {
        const path = `${folder}/${name}`;
        if (name !== this.name && changedAt(path) < oldest) unlessMissing(() => Deno.removeSync(path));
      }
    }
  }
}

/** Blanks take the room first and fill what is left over, so that neither a full disk nor a kill leaves half a state. */
function overwrite(file: Deno.FsFile, json: string): void {
  const bytes = new TextEncoder().encode(json);
  const size = file.seekSync(0, Deno.SeekMode.End);
  const padded = new Uint8Array(Math.max(size, bytes.length)).fill(BLANK);
  writeFully(file, padded.subarray(size));
  padded.set(bytes);
  file.seekSync(0, Deno.SeekMode.Start);
  writeFully(file, padded);
}

function stateAt(path: string): State | undefined {
  const stored = jsonOrUndefined(unlessMissing(() => Deno.readTextFileSync(path)) ?? "");
  return z.safeParse(State, inOurFormat(path, stored)).data;
}

function changedAt(path: string): number {
  return unlessMissing(() => Deno.lstatSync(path))?.mtime?.getTime() ?? 0;
}

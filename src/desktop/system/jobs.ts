// Long commands. Each has a window that shows its output, and belongs to the desktop, not to a connection.
import { clipMiddle } from "../../base/text.ts";
import { Bell, within } from "../../base/waiting.ts";
import type { Program, Programs } from "../programs.ts";
import { ToolError } from "../tool.ts";
import type { Windows } from "../x/windows.ts";
import { HELPER, listProcesses, sendSignal, treeOf } from "./processes.ts";

export type Stream = "out" | "err";

export const MAX_OUTPUT_BYTES = 50_000;
const MAX_RUNNING = 8;
const MAX_KEPT = 32;
/** Each stream has two files of this size, the newer and the older. */
const FILE_BYTES = 2 << 20;
const OPEN_MS = 15_000;
/** What a job leaves in the background keeps its output open, so the end of that cannot be waited for. */
const DRAIN_MS = 1000;
/** How long the window stays, so that a person sees how it ended. */
const LINGER_MS = 4000;
const KILL_ROUNDS = 5;

/** In each script `$1` is the job's folder. */
const SHOW = `mkdir -p "$1" && cd "$1" && cat > command && : > out && : > err && : > end || exit
  exec xterm -name "job-$2" -T "Job $2" -geometry 90x18 -e bash -c 'printf "\\033[1m$ %.500s\\033[0m\\n" "$(< command)"
    exec -a ${HELPER} tail -q -n +1 -F out err end 2>/dev/null'`;
const AS_HELPER = `exec -a ${HELPER} bash -c "$1" bash "\${@:2}"`;
const RUN = `keep() {
    file=$1 exec -a ${HELPER} split -b ${FILE_BYTES} \
      --filter='[ ! -s "$file" ] || mv -f "$file" "$file.old"; exec -a ${HELPER} cat >> "$file"'
  }
  exec 3> >(keep "$1/out"); out=$!; exec 4> >(keep "$1/err" 3>&-); err=$!
  (echo "pid $BASHPID"; WARRANT_JOB=$2 exec setsid bash -c "$(< "$1/command")" >&3 2>&4 3>&- 4>&-); code=$?
  exec 3>&- 4>&-; echo "exit $code"; wait $out $err; printf '\\n\\033[1m[exit %s]\\033[0m' $code >> "$1/end"`;
/** Its environment gives away a process that has left the job's session and lost its parent. */
const MARKED = `cd /proc; grep -lszxF "WARRANT_JOB=$1" [0-9]*/environ; true`;
/** Prints the stream's size, then its end. */
const READ = `cd "$1" && files=$(find "$2.old" "$2" -maxdepth 0 -type f 2>/dev/null; echo /dev/null) &&
  cat $files | wc -c && cat $files | tail -n "$3" | tail -c "$4"`;

export class Job {
  readonly dir: string;
  readonly started = new Date().toISOString();
  readonly #changed = new Bell();
  ended?: string;
  exitCode?: number;
  abortedBy?: string;
  reason?: string;
  window?: string;
  pid?: number;
  #viewer?: Program;
  #runner?: Program;

  constructor(readonly id: string, readonly command: string, private readonly programs: Programs) {
    this.dir = `/tmp/jobs/${id}`;
  }

  get status(): "running" | "done" | "failed" | "aborted" {
    return !this.ended ? "running" : this.abortedBy ? "aborted" : this.exitCode === 0 ? "done" : "failed";
  }

  /** The command runs only once its window is up, and for no longer than that stays. */
  async start(windows: Windows, signal: AbortSignal): Promise<void> {
    const args = [this.dir, this.id];
    const viewer = this.#viewer = this.programs.start(SHOW, { args, input: this.command, keep: 1000 });
    const closed = new AbortController();
    viewer.exited.then(() => closed.abort());
    const unwanted = AbortSignal.any([signal, closed.signal]);
    this.window = (await windows.waitFor((info) => info.class === `job-${this.id}.XTerm`, OPEN_MS, unwanted))?.id;
    if (!this.window || unwanted.aborted) {
      viewer.kill();
      throw new ToolError(`The job's window did not open, so nothing ran. ${viewer.stderr}`.trim());
    }
    const runner = this.#runner = this.programs.start(AS_HELPER, {
      args: [RUN, ...args],
      keep: 1000,
      onOutput: () => this.#hear(),
    });
    runner.exited.then((code) => this.#end(code));
    viewer.exited.then(() => this.ended ? undefined : this.abort("window_closed")).catch(() => {});
    await this.#changed.until(() => this.pid ?? this.ended, OPEN_MS);
  }

  async wait(ms: number, signal?: AbortSignal): Promise<void> {
    await this.#changed.until(() => this.ended, ms, signal);
  }

  /** Also ends what a finished job left in the background. Gives the number of processes that there were. */
  async abort(by: string, reason?: string): Promise<number> {
    if (this.exitCode === undefined && !this.abortedBy) Object.assign(this, { abortedBy: by, reason });
    await this.#changed.until(() => this.pid ?? this.ended, OPEN_MS);
    const seen = new Set<number>();
    for (let round = 0; round <= KILL_ROUNDS; round++) {
      const tree = await this.#tree(seen);
      if (tree.length === 0) break;
      for (const pid of tree) seen.add(pid);
      await sendSignal(this.programs, round === 0 ? "TERM" : "KILL", tree);
    }
    await this.wait(2 * DRAIN_MS);
    return seen.size;
  }

  /** The stream's end, after a line that says so if there is more. */
  async read(stream: Stream, maxBytes: number, signal: AbortSignal, lines?: number): Promise<string> {
    const args = [this.dir, stream, String(lines ?? "+1"), String(maxBytes)];
    const printed = await this.programs.output(READ, { args, signal });
    const text = printed.slice(printed.indexOf("\n") + 1);
    const isCut = parseInt(printed) > maxBytes && (!lines || text.trimEnd().split("\n").length < lines);
    return isCut ? `[Only the last ${maxBytes} bytes. More is in ${this.dir}/${stream}]\n${text}` : text;
  }

  describe(): object {
    return {
      id: this.id,
      command: clipMiddle(this.command, 300, () => " … "),
      status: this.status,
      exit_code: this.ended && this.exitCode,
      started: this.started,
      ended: this.ended,
      aborted_by: this.abortedBy,
      reason: this.reason,
      window: this.window,
      pid: this.pid,
      dir: this.dir,
    };
  }

  discard(): void {
    this.programs.start(`rm -rf "$1"`, { args: [this.dir] });
  }

  #hear(): void {
    const [, pid, code] = /^pid (\d+)\n(?:exit (\d+)\n)?/.exec(`${this.#runner!.stdout}`) ?? [];
    if (pid) this.pid ??= Number(pid);
    this.#changed.ring();
    if (!code || this.exitCode !== undefined) return;
    this.exitCode = Number(code);
    within(DRAIN_MS, this.#runner!.exited).then(() => this.#end(Number(code)));
  }

  #end(code: number): void {
    if (this.ended) return;
    this.exitCode ??= code;
    this.ended = new Date().toISOString();
    this.#changed.ring();
    within(LINGER_MS, this.#viewer!.exited).then(() => {
      this.#viewer!.kill();
      this.window = undefined;
    });
  }

  async #tree(known: Set<number>): Promise<number[]> {
    const marked = (await this.programs.output(MARKED, { args: [this.id] })).split("\n").map((path) => parseInt(path));
    const all = await listProcesses(this.programs);
    return treeOf(
      all,
      ({ pid, session }) => [pid, session].includes(this.pid!) || known.has(pid) || marked.includes(pid),
    );
  }
}

export class Jobs {
  readonly #jobs = new Map<string, Job>();
  #count = 0;

  get all(): Job[] {
    return [...this.#jobs.values()];
  }

  named(id: string): Job {
    const job = this.#jobs.get(id);
    if (!job) throw new ToolError(`There is no job ${JSON.stringify(id)}. job_list gives the ids.`);
    return job;
  }

  async start(command: string, programs: Programs, windows: Windows, signal: AbortSignal): Promise<Job> {
    if (this.all.filter(({ ended }) => !ended).length >= MAX_RUNNING) {
      throw new ToolError(`${MAX_RUNNING} jobs are running. Wait for one, or abort it.`);
    }
    if (this.#jobs.size >= MAX_KEPT) this.#drop(this.all.find(({ ended }) => ended)!);
    const job = new Job(`j${++this.#count}`, command, programs);
    this.#jobs.set(job.id, job);
    try {
      await job.start(windows, signal);
      return job;
    } catch (error) {
      this.#drop(job);
      throw error;
    }
  }

  #drop(job: Job): void {
    this.#jobs.delete(job.id);
    job.discard();
  }
}

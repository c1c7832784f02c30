// The fingerprint against `git status`, a hook against Deno's own start, and both beside a million events.
import { unlessMissing } from "../src/base/failure.ts";
import { parentOf } from "../src/base/files.ts";
import { MonitoredWorker } from "../src/base/monitored_worker.ts";
import { sleep } from "../src/base/waiting.ts";
import { findProject, type Project } from "../src/ledger/project.ts";
import { ledgerStore } from "../src/ledger/listing.ts";
import { LedgerStore } from "../src/ledger/store.ts";
import type { Surroundings } from "../src/ledger/surroundings.ts";
import { Worktree } from "../src/ledger/worktree/worktree.ts";
import type { StoredEvent } from "../src/trail/reader.ts";
import { RunWriter } from "../src/trail/writer.ts";
import { median, output, report, scratchFolder, timed, WARRANT } from "./measure.ts";

const FILES_IN_A_FOLDER = 20;
const [OTHER_RUNS, EVENTS_IN_A_RUN] = [5000, 200];
const CRITERION = { id: "tests", text: "it passes", check: { argv: ["true"] } };
const TASK = { summary: "Tidy", task_kind: "refactor", criteria: [CRITERION] };

using scratch = scratchFolder();
const env = { HOME: scratch.path, PATH: "/usr/bin:/bin" };

const compartment: Surroundings["compartment"] = {
  program: (name) => [name],
  startWorker: (name) =>
    new MonitoredWorker(new Worker(`file://${parentOf(WARRANT)}/lib/${name}.js`, { type: "module" })),
};

/** Runs Warrant in a project, with `input` on stdin. It may find gaps, and may not fail. */
async function warrant({ root, home }: Project, args: string[], input: unknown = {}): Promise<string> {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  const options = { args, cwd: root, env: { ...env, WARRANT_HOME: home }, clearEnv: true };
  const child = new Deno.Command(WARRANT, { ...options, ...pipes }).spawn();
  await new Blob([JSON.stringify(input)]).stream().pipeTo(child.stdin);
  const { success, stdout, stderr } = await child.output();
  if (!success && stdout.length === 0) throw new Error(`${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

/** Medians of runs taken in turn, so that a busy moment slows them all. */
async function inTurn<Name extends string>(
  runs: number,
  works: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const all = Object.entries<() => unknown>(works).map(([name, work]) => ({ name, work, times: [] as number[] }));
  for (let run = 0; run <= runs; run++) {
    for (const { work, times } of all) {
      const started = performance.now();
      await work();
      times.push(performance.now() - started);
    }
  }
  return Object.fromEntries(all.map(({ name, times }) => [name, median(times.slice(1))])) as Record<Name, number>;
}

async function repository(files: number): Promise<string> {
  const root = `${scratch.path}/project-${files}`;
  for (let file = 0; file < files; file++) {
    const number = Math.floor(file / FILES_IN_A_FOLDER);
    const folder = `${root}/part-${number % 50}/folder-${number}`;
    Deno.mkdirSync(folder, { recursive: true });
    Deno.writeTextFileSync(`${folder}/file-${file}.ts`, `export const part = ${file % 100};\n`.repeat(40));
  }
  for (const name of [".gitignore", "debug.log"]) Deno.writeTextFileSync(`${root}/${name}`, "*.log\nbuild/\n");
  await sleep(2500); // Neither git nor Warrant remembers a file that has only just changed.
  const git = ["git", "-C", root, "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "gc.auto=0"];
  for (const args of [["init"], ["add", "."], ["commit", "-qm", "Start"]]) await output([...git, ...args], env.HOME);
  await sleep(2500);
  return root;
}

/** `verify` takes a fingerprint only for a run that has the result of a check. */
async function startRun(project: Project, hasResult: boolean): Promise<{ run_id: string }> {
  const { run_id } = JSON.parse(await warrant(project, ["assess", "--json"], TASK));
  if (hasResult) await warrant(project, ["checkpoint"], { run_checks: [CRITERION.id] });
  return { run_id };
}

const rows: (string | number)[][] = [];
for (const files of [1000, 100_000]) {
  const project = await findProject(await repository(files), `${scratch.path}/home`);
  const worktree = (): Worktree => new Worktree({ project, compartment });
  const baseline = await worktree().baseline();
  const forget = (): void => unlessMissing(() => Deno.removeSync(project.folder, { recursive: true }));
  const cold = await timed(1, () => worktree().fingerprint(baseline), forget);
  const [unchecked, checked] = [await startRun(project, false), await startRun(project, true)];
  const { git, warm, without, verify } = await inTurn(11, {
    git: () => output(["git", "-C", project.root, "status", "--porcelain"], env.HOME),
    warm: () => worktree().fingerprint(baseline),
    without: () => warrant(project, ["verify"], unchecked),
    verify: () => warrant(project, ["verify"], checked),
  });
  rows.push([files, git, cold, warm, warm / git, verify, verify - without, (verify - without) / git]);
}
report("A fingerprint, in ms. In `verify` it is the first of a new process", [
  ["files", "git status", "cold", "warm", "warm / git", "verify", "its fingerprint", "that / git"],
  ...rows,
]);

const root = `${scratch.path}/project-1000`;
const [empty, full] = [await findProject(root, `${env.HOME}/empty`), await findProject(root, `${env.HOME}/full`)];
await startRun(empty, true);
const recorded: StoredEvent[] = [];
await new LedgerStore(empty).read(undefined, (event) => void recorded.push(event));
for (let run = 0; run < OTHER_RUNS; run++) {
  await using writer = await RunWriter.open(ledgerStore(full));
  // A real run's first event, and then the start of its check over and over.
  const events = Array.from(
    { length: EVENTS_IN_A_RUN },
    (_, seq) => recorded.find(({ kind }) => kind === (seq ? "check_started" : "assess"))!,
  );
  await Promise.all(events.map(({ kind, data }) => writer.append({ kind, data, attachments: [] })));
}

const hook = (project: Project, event: object): Promise<string> =>
  warrant(project, ["hook", "claude-code"], { session_id: "bench", cwd: root, ...event });
const harmless = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls src" } };
for (const project of [empty, full]) {
  await hook(project, { hook_event_name: "SessionStart", source: "startup" });
  await startRun(project, true);
}
Deno.writeTextFileSync(`${scratch.path}/empty.js`, "");
const ms = await inTurn(31, {
  deno: () => output([Deno.execPath(), "run", "--no-config", "empty.js"], env.HOME, { DENO_NO_UPDATE_CHECK: "1" }),
  hook: () => hook(empty, harmless),
  fullHook: () => hook(full, harmless),
  verify: () => warrant(empty, ["verify"]),
  fullVerify: () => warrant(full, ["verify"]),
});
const events = OTHER_RUNS * EVENTS_IN_A_RUN;
report(`A call, in ms. An empty Deno start takes ${ms.deno.toFixed(1)}`, [
  ["", "empty store", "that / Deno", `${events} events`, "that / empty"],
  ["hook", ms.hook, ms.hook / ms.deno, ms.fullHook, ms.fullHook / ms.hook],
  ["verify", ms.verify, ms.verify / ms.deno, ms.fullVerify, ms.fullVerify / ms.verify],
]);

const audit = await timed(1, () => output([WARRANT, "audit"], env.HOME, { WARRANT_HOME: full.home }));
report("`audit`", [["events", "ms", "events a second"], [events, audit, Math.round(events / audit * 1000)]]);

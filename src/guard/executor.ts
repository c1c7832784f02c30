// The only place where a process starts. Imports nothing, so that it can be audited alone.

type Pipe = "piped" | "null";

export interface Launch {
  argv: string[];
  /** The child's whole environment. Nothing is inherited. */
  env: Record<string, string>;
  cwd?: string;
  /**
   * With this program to start the session, Deno needs no fork, which takes 2 ms in a large process. The group is then
   * ended should Warrant be killed, and the child has no input.
   */
  setsid?: string;
  stdin?: Pipe;
  stdout?: Pipe;
  stderr?: Pipe;
}

export interface Captured {
  /** Null when the time limit ended it. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

const CLOSE_THE_REST = 'for fd in /proc/self/fd/*; do fd=${fd##*/}; [ $fd -lt 3 ] || exec {fd}<&-; done; exec "$@"';

/** Goes before a sandbox's argv. Whoever started Warrant may have left files open to it, and a child inherits those. */
export const CLOSING_INHERITED = ["/bin/bash", "--norc", "-c", CLOSE_THE_REST, "bash"];

/**
 * Leaves a watcher in the group and becomes the program. The watcher's input closes when Warrant dies, however early.
 * Only bash can close an inherited descriptor above 9, and it is slower to start, so it waits until there is one.
 */
const WATCH_OWN_GROUP = `exec 3<&0 </dev/null 4<&- 5<&- 6<&- 7<&- 8<&- 9<&-
{ read _ <&3; kill -s KILL -- -$$; } >&- 2>&- &
for fd in /proc/self/fd/??*; do [ -e $fd ] && exec '${CLOSING_INHERITED.join("' '")}' "$@"; done
exec "$@" 3<&-`;

/** Starts a program in a session of its own, so that it has no terminal and its whole group can be ended. */
export function start({ argv, env, cwd, setsid, ...pipes }: Launch): Deno.ChildProcess {
  const { stdin = "null", stdout = "null", stderr = "null" } = pipes;
  const options = { env, cwd, stdout, stderr, clearEnv: true };
  if (!setsid) return new Deno.Command(argv[0]!, { ...options, args: argv.slice(1), stdin, detached: true }).spawn();
  const args = ["/bin/sh", "-c", WATCH_OWN_GROUP, "sh", ...argv];
  const child = new Deno.Command(setsid, { ...options, args, stdin: "piped" }).spawn();
  child.status.then(() => child.stdin.close()).catch(() => {});
  return child;
}

/** The child first, since it may not have its group yet. */
export function endGroup(child: Deno.ChildProcess): void {
  try {
    child.kill("SIGKILL");
  } catch {
    // It has ended, and its group may live on.
  }
  try {
    Deno.kill(-child.pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Runs a program that says little, and gives what it said. With a `shell`, it is tied to us. */
export async function capture(launch: Launch, timeoutMs: number, shell?: string[]): Promise<Captured> {
  const piped: Launch = { ...launch, stdout: "piped", stderr: "piped" };
  const { child, tie } = shell ? startTied(shell, piped) : { child: start(piped), tie: undefined };
  using _tie = tie;
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    endGroup(child);
  }, timeoutMs);
  const { code, stdout, stderr } = await child.output().finally(() => clearTimeout(timer));
  const decoder = new TextDecoder();
  return { exitCode: timedOut ? null : code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Gives a program that the owner asked for their own terminal, and gives its exit code. */
export async function runInForeground({ argv: [program, ...args], env }: Launch): Promise<number> {
  const pipes = { stdin: "inherit", stdout: "inherit", stderr: "inherit" } as const;
  return (await new Deno.Command(program!, { args, env, clearEnv: true, ...pipes }).spawn().status).code;
}

/** A line from the terminal that is our stderr. Deno opens /dev/tty only for a program that may do anything. */
export async function lineFromTerminal([shell]: string[]): Promise<string> {
  const args = ["-c", 'read -r line <&2 && printf %s "$line"'];
  const { stdout } = await new Deno.Command(shell!, { args, clearEnv: true, stderr: "inherit" }).output();
  return new TextDecoder().decode(stdout);
}

/**
 * Variables that the owner names in config.json. Deno grants variables only by names that are fixed at build time, so
 * these are read by `printenv`, which inherits the environment, but for what is `blanked`.
 */
export async function namedVariables(
  [program]: string[],
  names: string[],
  blanked: string[],
): Promise<Record<string, string>> {
  const entries = await Promise.all(names.map(async (name) => {
    const env = Object.fromEntries(blanked.filter((other) => other !== name).map((other) => [other, ""]));
    const { success, stdout } = await new Deno.Command(program!, { args: ["--", name], env }).output();
    return success ? [[name, new TextDecoder().decode(stdout).slice(0, -1)]] : [];
  }));
  return Object.fromEntries(entries.flat());
}

/**
 * The watcher starts first, and is then told the child's group. If Warrant is killed in between, the watcher looks for
 * its mark in the environments that Linux shows. The pause lets a child that has only just forked get its own.
 */
const WATCH = `if read group; then read _; kill -s KILL -- "-$group"; exit; fi
sleep 1; cd /proc && for found in $(grep -lsF "$0" [0-9]*/environ); do kill -s KILL -- "-\${found%/*}"; done`;

/** Until `tie` is disposed of, the child's group is ended should Warrant be killed, which closes a watcher's input. */
export function startTied([shell]: string[], launch: Launch): { child: Deno.ChildProcess; tie: Disposable } {
  const mark = crypto.randomUUID();
  const watcher = start({ argv: [shell!, "-c", WATCH, mark], env: {}, stdin: "piped" });
  const input = watcher.stdin.getWriter();
  using tie = new DisposableStack();
  tie.defer(() => {
    endGroup(watcher);
    void watcher.status.then(() => input.close()).catch(() => {});
  });
  const child = start({ ...launch, env: { ...launch.env, WARRANT_CHILD: mark } });
  input.write(new TextEncoder().encode(`${child.pid}\n`)).catch(() => {});
  return { child, tie: tie.move() };
}

// The sandbox's processes. They are read from /proc with bash alone, since a bare machine has no ps.
import { lastNameOf } from "../../base/files.ts";
import type { Programs } from "../programs.ts";

export interface Process {
  pid: number;
  parent: number;
  session: number;
  name: string;
  command: string;
  /** Percentages. That of the processor is over the process's whole life. */
  cpu: number;
  mem: number;
  /** The desktop cannot do without it. */
  isOwn: boolean;
}

/** The name that our own plumbing takes, so that it is neither listed nor ended in place of a `cat` or a `bash`. */
export const HELPER = "warrant-helper";
/** As the kernel names them. Only the first of each is the desktop's. */
const PARTS = ["Xvnc", "Xtigervnc", "openbox", "tint2", "dbus-daemon", "at-spi2-registr"];
const TICKS_PER_SECOND = 100;

const TABLE = `cd /proc; read -r uptime _ < uptime; read -r _ memory _ < meminfo
  printf '%s\\0' "$$ $PPID $uptime $memory $(getconf PAGESIZE)"
  for pid in [0-9]*; do
    stat=; read -rd '' stat < $pid/stat; mapfile -d '' -n 40 -t words < $pid/cmdline || continue
    printf '%s\\0%.300s\\0' "$stat" "\${words[*]}"
  done 2>/dev/null; true`;
/** Sends the signal `$1`, and gives the processes a second to end. */
const SIGNAL = `signal=$1; shift; kill -s "$signal" "$@" 2>/dev/null
  for pause in .005 .01 .02 .04 .08 .15 .3 .4; do kill -0 "$@" 2>/dev/null || break; sleep $pause; done`;

/** Oldest first, without those that have ended. */
export async function listProcesses(programs: Programs, signal?: AbortSignal): Promise<Process[]> {
  const [head, ...rows] = (await programs.output(TABLE, { signal })).split("\0");
  const [self, steward, uptime, memoryKib, pageBytes] = head!.split(" ").map(Number);
  const found: (Process & { started: number })[] = [];
  for (let row = 0; row + 1 < rows.length; row += 2) {
    const [, pid, name, state, rest] = /^(\d+) \((.*)\) (\S) (.*)/s.exec(rows[row]!) ?? [];
    if (!rest || state === "Z" || Number(pid) === self) continue;
    const numbers = rest.split(" ").map(Number);
    /** Numbered as in proc(5). */
    const field = (number: number): number => numbers[number - 4]!;
    const age = Math.max(uptime! * TICKS_PER_SECOND - field(22), 1);
    found.push({
      pid: Number(pid),
      parent: field(4),
      session: field(6),
      name: name!,
      command: rows[row + 1]!.replace(/\s+/g, " ").trim() || name!,
      cpu: percent((field(14) + field(15)) / age),
      mem: percent(field(24) * pageBytes! / 1024 / memoryKib!),
      isOwn: false,
      started: field(22),
    });
  }
  found.sort((a, b) => a.started - b.started || a.pid - b.pid);
  const byPid = new Map(found.map((process) => [process.pid, process]));
  const parts = PARTS.map((part) => found.find(({ name }) => name === part));
  for (let own of [byPid.get(steward!), ...parts]) {
    for (; own && !own.isOwn; own = byPid.get(own.parent)) own.isOwn = true;
  }
  return found.filter(({ command }) => command.split(" ")[0] !== HELPER);
}

export function isNamed({ name, command }: Process, wanted: string): boolean {
  return [name, lastNameOf(command.split(" ")[0]!), command].some((its) => its.toLowerCase() === wanted.toLowerCase());
}

/** Those that `isRoot` picks, and all that descend from them. */
export function treeOf(all: Process[], isRoot: (process: Process) => boolean): number[] {
  const tree = new Set(all.filter(isRoot).map(({ pid }) => pid));
  const children = Map.groupBy(all, ({ parent }) => parent);
  for (const pid of tree) for (const child of children.get(pid) ?? []) tree.add(child.pid);
  return [...tree];
}

export async function sendSignal(programs: Programs, name: "TERM" | "KILL", pids: number[]): Promise<void> {
  if (pids.length > 0) await programs.output(SIGNAL, { args: [name, ...pids.map(String)] });
}

function percent(share: number): number {
  return Math.round(share * 1000) / 10;
}

// What a tree of processes costs, from /proc.

const MS_PER_TICK = 10;

/** Empty when the process has gone. */
function procFile(pid: number | string, name: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${name}`);
  } catch {
    return "";
  }
}

/** The fields after the program's name, which may hold spaces. */
function statOf(pid: number): number[] {
  return procFile(pid, "stat").split(") ").at(-1)!.split(" ").map(Number);
}

/** With `root` itself. */
export function processesUnder(root: number): number[] {
  const all = [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter(Number.isInteger);
  const children = Map.groupBy(all, (pid) => statOf(pid)[1]);
  const below = (pid: number): number[] => [pid, ...(children.get(pid) ?? []).flatMap(below)];
  return below(root);
}

/** User and system time, with that of the children that have ended. */
export function cpuMs(root: number): number {
  return processesUnder(root).flatMap((pid) => statOf(pid).slice(11, 15)).reduce((a, b) => a + b, 0) * MS_PER_TICK;
}

/** Of this process's children that have ended. */
export function childrenCpuMs(): number {
  return statOf(Deno.pid).slice(13, 15).reduce((a, b) => a + b) * MS_PER_TICK;
}

export function peakMb(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(procFile(pid, "status"))?.[1] ?? 0) / 1024;
}

/** Private memory. Pages of files are left out, because their share depends on what else the machine runs. */
export function memoryMb(pids: number[]): number {
  return pids.reduce((sum, pid) => sum + Number(/RssAnon:\s*(\d+)/.exec(procFile(pid, "status"))?.[1] ?? 0), 0) / 1024;
}

import * as z from "zod";
import { listApplications } from "../system/applications.ts";
import { isNamed, listProcesses, type Process, sendSignal } from "../system/processes.ts";
import { type DesktopTool, LAUNCHES, READS, tool, ToolError } from "../tool.ts";
import { JOB_TOOLS } from "./jobs.ts";
import { RECORDING_TOOLS } from "./recording.ts";
import { SNAPSHOT_TOOLS } from "./snapshots.ts";

const MAX_PROCESSES = 100;
const MAX_APPLICATIONS = 300;
const SHOWN_OF_COMMAND = 160;

const name = z.string().min(1).max(300);

function holding(part: string): (process: Process) => boolean {
  return ({ name, command }) => `${name} ${command}`.toLowerCase().includes(part.toLowerCase());
}

function shown({ pid, cpu, mem, command, isOwn }: Process): object {
  return {
    pid,
    cpu,
    mem,
    command: command.slice(0, isOwn ? 40 : SHOWN_OF_COMMAND).toWellFormed(),
    own: isOwn || undefined,
  };
}

const PROCESS_TOOLS: DesktopTool[] = [
  tool({
    name: "list_processes",
    nature: READS,
    description: "Lists the running processes, with their cpu and mem in percent. `own` ones are the desktop's parts.",
    input: { filter: z.string().max(300).default("").describe("Part of the command") },
    async run({ filter }, { desktop, signal }): Promise<object> {
      const found = (await listProcesses(desktop.programs, signal)).filter(holding(filter));
      const cut = found.length > MAX_PROCESSES && { note: `Only the newest ${MAX_PROCESSES} are listed. Use filter.` };
      return { count: found.length, processes: found.slice(-MAX_PROCESSES).map(shown), ...cut };
    },
  }),
  tool({
    name: "is_running",
    nature: READS,
    description: "Says whether a program with this exact name is running, and gives its pids.",
    input: { name },
    async run({ name }, { desktop, signal }): Promise<object> {
      const found = (await listProcesses(desktop.programs, signal)).filter((process) => isNamed(process, name));
      return { running: found.length > 0, pids: found.slice(0, MAX_PROCESSES).map(({ pid }) => pid) };
    },
  }),
  tool({
    name: "kill_process",
    nature: LAUNCHES,
    description: "Ends a process by its pid, or all with an exact name. Use force for one that is frozen.",
    input: { pid: z.int().min(1).optional(), name: name.optional(), force: z.boolean().optional() },
    async run({ pid, name, force }, { desktop: { programs }, signal }): Promise<object> {
      if (!pid && !name) throw new ToolError("Give a pid or a name.", "bad_arguments");
      const all = await listProcesses(programs, signal);
      const meant = all.filter((process) => (!pid || process.pid === pid) && (!name || isNamed(process, name)));
      if (meant.length === 0) {
        const similar = name ? all.filter(holding(name)).slice(0, 10).map(shown) : undefined;
        throw new ToolError({ error: "No such process is running. list_processes shows what is.", similar });
      }
      const pids = meant.filter(({ isOwn }) => !isOwn).map(({ pid }) => pid);
      if (pids.length === 0) throw new ToolError("That is a part of the desktop itself, and cannot be ended.");
      signal.throwIfAborted();
      await sendSignal(programs, force ? "KILL" : "TERM", pids);
      const left = (await listProcesses(programs, signal)).map(({ pid }) => pid).filter((pid) => pids.includes(pid));
      const ended = pids.filter((pid) => !left.includes(pid));
      return { ended, ...left.length > 0 && { still_running: left, note: "Wait, or call again with force." } };
    },
  }),
  tool({
    name: "list_installed_apps",
    nature: READS,
    description: "Lists the installed applications, each with the command that opens it.",
    async run(_, { desktop, signal }): Promise<object> {
      const apps = await listApplications(desktop.programs, signal);
      const cut = apps.length > MAX_APPLICATIONS && { note: `Only the first ${MAX_APPLICATIONS} are listed.` };
      return { apps: apps.slice(0, MAX_APPLICATIONS), ...cut };
    },
  }),
];

export const SYSTEM_TOOLS: DesktopTool[] = [...PROCESS_TOOLS, ...JOB_TOOLS, ...RECORDING_TOOLS, ...SNAPSHOT_TOOLS];

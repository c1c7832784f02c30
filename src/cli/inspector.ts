// The inspector's Worker: looks at servers or skills for a command that runs no model.
import { Ranking } from "../agent/ranking.ts";
import type { SkillFolder } from "../agent/skills/folders.ts";
import { type Skill, SkillLibrary, type Skipped } from "../agent/skills/library.ts";
import { qualified } from "../agent/toolbox.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { MACHINE_TOOLS } from "../hub/machine_tools.ts";
import { type Tool, toTool } from "../mcp/catalogue.ts";
import { MachineTools } from "../mcp/machines.ts";
import { openOtherServers, type ServerAddress } from "../mcp/other_servers.ts";
import { Session } from "../mcp/session.ts";
import { checkDesktop } from "./doctor/desktop_checks.ts";

interface ToolSources {
  socket?: string;
  servers: ServerAddress[];
  hub?: string;
  hasLocalMachine?: boolean;
}

const INSPECTIONS = {
  /** With a query, only the tools that match it, best first. */
  async tools(
    { socket, servers, hub, hasLocalMachine, query }: ToolSources & { query?: string },
    { stopped }: Monitor,
  ): Promise<{ tools: Tool[]; problems: string[] }> {
    const problems: string[] = [];
    const desktop = socket ? await Session.open(socket, { id: "tools", goal: "" }, stopped) : undefined;
    const others = await openOtherServers(servers, stopped, (problem) => problems.push(problem));
    const machines = await MachineTools.open({ hub }, stopped, (problem) => problems.push(problem));
    const tools = [
      ...desktop?.tools ?? [],
      ...hasLocalMachine ? MACHINE_TOOLS.map(({ listing }) => toTool(listing)) : machines.tools,
      ...others.flatMap(({ name, session }) => session.tools.map((tool) => qualified(name, tool))),
    ];
    await Promise.all([desktop, machines, ...others.map(({ session }) => session)].map((session) => session?.close()));
    // A run answers tool_search itself, so it never takes one of a goal's places.
    return {
      tools: query ? new Ranking(tools.filter(({ name }) => name !== "tool_search")).rank(query) : tools,
      problems,
    };
  },

  async skills(folders: SkillFolder[]): Promise<{ skills: Skill[]; skipped: Skipped[] }> {
    const { skills, skipped } = await SkillLibrary.load(folders);
    return { skills, skipped };
  },

  desktop: checkDesktop,
};

export type Inspections = typeof INSPECTIONS;

serveJob(({ name, argument }: { name: keyof Inspections; argument: never }, monitor) =>
  INSPECTIONS[name](argument, monitor)
);

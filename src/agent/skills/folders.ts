// Where skills are looked for, nearest first. Runs in the monitor, which grants the engine these folders and no others.
import * as z from "zod/mini";
import { asFailure } from "../../base/failure.ts";
import { infoOf, parentOf } from "../../base/files.ts";
import { absolute, variable } from "../../base/home.ts";
import { readUserJson } from "../../base/user_json.ts";

const IN_PROJECT = [".warrant", ".sentineldesk", ".claude", ".agents", ".opencode"];
const IN_HOME = [".sentineldesk", ".claude", ".agents", ".config/opencode"];
const MAX_JSON_BYTES = 8 << 20;
const STICKY = 0o1000;

const Install = z.object({ installPath: z.string(), projectPath: z.optional(z.string()) });
const Installed = z.object({ plugins: z.record(z.string(), z.union([z.array(Install), Install])) });
const Settings = z.object({ enabledPlugins: z.optional(z.record(z.string(), z.unknown())) });

export interface SkillFolder {
  path: string;
  /** Why it could not be looked into. */
  problem?: string;
  plugin?: string;
}

export function skillFolders(warrantHome: string): SkillFolder[] {
  const userHome = variable("HOME") && absolute(variable("HOME")!);
  const projects = projectFolders();
  const parents = [
    ...projects.flatMap((folder) => IN_PROJECT.map((name) => `${folder}/${name}`)),
    warrantHome,
    ...userHome ? IN_HOME.map((name) => `${userHome}/${name}`) : [],
  ];
  const folders = [...new Set(parents)].map((parent): SkillFolder => ({ path: `${parent}/skills` }));
  return [...folders, ...userHome ? pluginFolders(`${userHome}/.claude`, projects) : []]
    .filter(({ path, problem }) => problem || infoOf(path)?.isDirectory);
}

/** From the working directory up to the top of its git worktree. Outside a worktree, only the working directory. */
function projectFolders(): string[] {
  const folders = [Deno.cwd()];
  for (let folder = folders[0]!; !isWorktreeTop(folder); folders.push(folder = parentOf(folder))) {
    if (folder === "/") return folders.slice(0, 1);
  }
  return folders;
}

/** A sandbox's placeholder has the sticky bit, and is no repository. */
function isWorktreeTop(folder: string): boolean {
  const git = infoOf(`${folder}/.git`);
  return git !== undefined && (!(git.mode! & STICKY) || infoOf(`${folder}/.git/HEAD`) !== undefined);
}

/** Only the list says which plugins are installed: the folders beside it also hold those that are not. */
function pluginFolders(claude: string, projects: string[]): SkillFolder[] {
  const path = `${claude}/plugins/installed_plugins.json`;
  if (!infoOf(path)) return [];
  try {
    const settings = `${claude}/settings.json`;
    const enabled = infoOf(settings) && readUserJson(settings, z.optional(Settings), MAX_JSON_BYTES)?.enabledPlugins;
    return Object.entries(readUserJson(path, Installed, MAX_JSON_BYTES).plugins).flatMap(([plugin, given]) => {
      const installs = [given].flat();
      const install = installs.find(({ projectPath }) => projects.includes(projectPath!)) ??
        installs.find(({ projectPath }) => !projectPath);
      return install && enabled?.[plugin] !== false
        ? [{ path: `${install.installPath}/skills`, plugin: plugin.split("@")[0] }]
        : [];
    });
  } catch (error) {
    return [{ path, problem: asFailure(error).message }];
  }
}

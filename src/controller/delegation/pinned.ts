// The Claude adapter, at the one version that Warrant is tested with.
import policy from "../../../policy/delegation.json" with { type: "json" };
import { failure } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { variable } from "../../base/home.ts";
import type { Launch } from "../../guard/executor.ts";
import type { Agent } from "./agent.ts";
import { installAtomically, runStep } from "./install.ts";

const { pinned, pinnedSession } = policy;
const PROGRAM = `node_modules/${pinned.package}/dist/index.js`;

export function pinnedFolder(home: string): string {
  return `${home}/agents/claude-${pinned.version}`;
}

export function hasPinned(home: string): boolean {
  return Boolean(infoOf(`${pinnedFolder(home)}/${PROGRAM}`));
}

/** Empty until it is fetched. */
export function pinnedClaude(home: string, variables: string[]): Agent[] {
  if (!hasPinned(home)) return [];
  const logins = [".claude/.credentials.json", ".claude.json"].map((name) => `${variable("HOME")}/${name}`);
  const isReady = Boolean(variable("ANTHROPIC_API_KEY")) || logins.some(infoOf);
  return [{
    listing: { id: "claude", source: "pinned", version: pinned.version, auth_ready: isReady || null },
    argv: ["node", `${pinnedFolder(home)}/${PROGRAM}`],
    variables,
    env: pinnedSession.env,
    setUp: { meta: { claudeCode: { options: pinnedSession.options } }, mode: pinnedSession.mode },
    // A prompt that starts with a slash would be one of Claude's own commands, which ask nobody.
    preface: "Task:\n",
  }];
}

/** npm refuses any package whose hash is not the lockfile's, and runs none of their scripts. */
export function installPinned(home: string, npm: Launch, shell: string[], lockfile: string): Promise<void> {
  return installAtomically(pinnedFolder(home), async (draft) => {
    const manifest = { private: true, dependencies: { [pinned.package]: pinned.version } };
    Deno.writeTextFileSync(`${draft}/package.json`, JSON.stringify(manifest));
    Deno.writeTextFileSync(`${draft}/package-lock.json`, lockfile);
    const flags = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
    await runStep({ ...npm, argv: [...npm.argv, "ci", ...flags], cwd: draft }, shell);
    if (!infoOf(`${draft}/${PROGRAM}`)) throw failure("delegation.noProgram", { path: PROGRAM });
  });
}

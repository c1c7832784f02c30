// Chooses what a run's engine may reach, and starts it. Every face's runs begin here.
import type { EngineJob } from "../agent/engine.ts";
import { skillFolders } from "../agent/skills/folders.ts";
import type { Compartment } from "../base/compartment.ts";
import { EXIT, failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { KeyFilter, printsOf } from "../base/key_prints.ts";
import { chosenTexts, t } from "../base/language.ts";
import type { MonitoredWorker } from "../base/monitored_worker.ts";
import { narrate } from "../base/output.ts";
import { hostAndPort, keepLoopbackDirect } from "../base/url.ts";
import { chooseProvider, type Wishes } from "../providers/choice.ts";
import { isClaudeInstalled } from "./claude_installed.ts";
import { Connections } from "./connections.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { heldKeys } from "./held_keys.ts";
import type { NoDesktop } from "./no_desktop.ts";
import { type LastingFlags, lastingFlags } from "./resume.ts";
import { rulesFrom } from "./rules.ts";
import { openConfig } from "./settings.ts";
import { checkDesktopFlags, settingsFrom } from "./shared_folders.ts";
import { checksFrom } from "./user_checks.ts";

const DEFAULTS = { turns: 25, roomWaitSeconds: 60, toolsPerGoal: 12 };

/** Disposing of it ends the engine and all that was started for it. */
export interface PreparedRun extends AsyncDisposable {
  engine: MonitoredWorker;
  job: Omit<EngineJob, "prices" | "memories">;
  home: string;
  compartment: Compartment;
  connections: Connections;
  noDesktop?: NoDesktop;
  flags: LastingFlags;
}

/** What the flags alone decide. Throws for a wrong one. */
export function termsFrom(line: CommandLine): Pick<EngineJob, "ceilings" | "roomWaitMs" | "toolsPerGoal" | "checks"> {
  // Only on Linux do the flags alone say whether there will be a desktop.
  if (line.has("no-desktop") || Deno.build.os === "linux") checkDesktopFlags(line, !line.has("no-desktop"));
  return {
    ceilings: {
      turns: line.count("max-turns", 1) ?? DEFAULTS.turns,
      dollars: line.dollars("max-cost"),
      seconds: line.seconds("max-time"),
    },
    roomWaitMs: 1000 * (line.count("room-wait", 0) ?? DEFAULTS.roomWaitSeconds),
    toolsPerGoal: line.count("tools", 0) ?? DEFAULTS.toolsPerGoal,
    checks: checksFrom(line),
  };
}

export function wishesFrom(line: CommandLine): Wishes {
  const idleSeconds = line.count("idle-timeout", 1);
  return { provider: line.text("provider"), model: line.text("model"), offline: line.has("offline"), idleSeconds };
}

export async function prepareRun(
  task: Pick<EngineJob, "goal" | "resumed" | "audience">,
  line: CommandLine,
  compartment: Compartment,
): Promise<PreparedRun> {
  const terms = termsFrom(line);
  const home = homePath();
  const config = await openConfig(home);
  const { role, rules } = rulesFrom(line, config);
  // In a room, taking the controls is what stops the agent.
  if (task.audience?.asks === "room") rules.asksBeforeChanges = false;
  const choice = chooseProvider(wishesFrom(line), config);
  if (choice.name === "claude-code" && !isClaudeInstalled()) throw failure("claude.notInstalled", {}, EXIT.noProvider);
  if (choice.isGuess && choice.keySource) {
    narrate(t("provider.chosen", { provider: choice.name, source: choice.keySource }), "dim");
  }
  const keyPrints = printsOf([choice.key ?? "", ...heldKeys(config)]);
  const keys = new KeyFilter(keyPrints);
  // It is recorded for a resume, and with the key hidden it would ask for something else.
  if (keys.data(terms.checks) !== terms.checks) throw usageError("usage.keyInCheck");
  const settings = await settingsFrom(line, home);
  // Neither of these starts anything yet.
  const connections = await Connections.plan(line, compartment, home, config, settings);
  checkDesktopFlags(line, connections.hasDesktop);
  await connections.planHub();
  const noDesktop = connections.hasDesktop
    ? undefined
    : new (await import("./no_desktop.ts")).NoDesktop(line, compartment, home, config);
  const folders = skillFolders(home);
  const guarded = noDesktop && { tier: noDesktop.settings.tier, roots: noDesktop.settings.roots };
  const flags = lastingFlags(line, choice.name, settings, guarded);

  keepLoopbackDirect();
  const engine = compartment.startWorker("engine", {
    ...connections.bindings,
    socket: [...connections.bindings.socket, ...noDesktop ? [noDesktop.socket] : []],
    provider: choice.url ? [hostAndPort(choice.url)] : [],
    script: choice.name === "script" ? [choice.model!] : [],
    skills: folders.map(({ path }) => path),
  });
  const { socket, servers } = connections;
  return {
    ...{ engine, home, compartment, connections, noDesktop, flags },
    job: {
      ...{ ...task, ...terms, choice, socket, servers, settings, role, rules, guarded },
      goal: keys.text(task.goal),
      keyPrints,
      machines: { local: noDesktop?.socket, hub: connections.hub },
      skillFolders: folders,
      language: chosenTexts()?.["language.inEnglish"],
    },
    async [Symbol.asyncDispose](): Promise<void> {
      engine.end(undefined);
      await using _connections = connections;
      await noDesktop?.[Symbol.asyncDispose]();
    },
  };
}

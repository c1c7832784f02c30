// `warrant run`: chooses what the engine may reach, starts it, and then acts as its monitor.
import type { EngineJob } from "../agent/engine.ts";
import { skillFolders } from "../agent/skills/folders.ts";
import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { chosenTexts, t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { hostAndPort, keepLoopbackDirect } from "../base/url.ts";
import { chooseProvider } from "../providers/choice.ts";
import { askReader } from "./ask_reader.ts";
import { chooseLanguage } from "./choose_language.ts";
import { Connections } from "./connections.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { inheritFrom, lastingFlags } from "./resume.ts";
import { rulesFrom } from "./rules.ts";
import { openConfig } from "./settings.ts";
import { checkDesktopFlags, settingsFrom } from "./shared_folders.ts";
import { checksFrom } from "./user_checks.ts";

const DEFAULTS = { turns: 25, roomWaitSeconds: 60, toolsPerGoal: 12 };

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  const resume = line.count("resume", 0);
  const resumed = resume === undefined ? undefined : await askReader(compartment, "conversation", resume, () => {});
  const earlierGoal = resumed && inheritFrom(resumed.events, line);
  if (resumed) await chooseLanguage(line);
  const goal = line.words.join(" ").trim() || earlierGoal;
  if (!goal) throw usageError("usage.noGoal");
  // Only on Linux do the flags alone say whether there will be a desktop.
  if (line.has("no-desktop") || Deno.build.os === "linux") checkDesktopFlags(line, !line.has("no-desktop"));
  const ceilings = {
    turns: line.count("max-turns", 1) ?? DEFAULTS.turns,
    dollars: line.dollars("max-cost"),
    seconds: line.seconds("max-time"),
  };
  const roomWaitMs = 1000 * (line.count("room-wait", 0) ?? DEFAULTS.roomWaitSeconds);
  const toolsPerGoal = line.count("tools", 0) ?? DEFAULTS.toolsPerGoal;
  const checks = checksFrom(line);

  const home = homePath();
  const config = await openConfig(home);
  const { role, rules } = rulesFrom(line, config);
  const wishes = { provider: line.text("provider"), model: line.text("model"), offline: line.has("offline") };
  const choice = chooseProvider({ ...wishes, idleSeconds: line.count("idle-timeout", 1) }, config);
  if (choice.isGuess && choice.keySource) {
    narrate(t("provider.chosen", { provider: choice.name, source: choice.keySource }), "dim");
  }
  const settings = await settingsFrom(line, home);
  await using connections = await Connections.plan(line, compartment, home, config, settings);
  checkDesktopFlags(line, connections.hasDesktop);
  await connections.planHub();
  await using noDesktop = connections.hasDesktop
    ? undefined
    : new (await import("./no_desktop.ts")).NoDesktop(line, compartment, home, config);
  const folders = skillFolders(home);

  keepLoopbackDirect();
  const engine = compartment.startWorker("engine", {
    ...connections.bindings,
    socket: [...connections.bindings.socket, ...noDesktop ? [noDesktop.socket] : []],
    provider: choice.url ? [hostAndPort(choice.url)] : [],
    script: choice.name === "script" ? [choice.model!] : [],
    skills: folders.map(({ path }) => path),
  });

  // Loaded only now, so that it overlaps the start of the engine.
  const { monitorRun } = await import("./monitor_run.ts");
  const { socket, servers } = connections;
  const job: Omit<EngineJob, "prices" | "memories"> = {
    ...{ goal, choice, socket, servers, settings, ceilings, resumed, role, rules, roomWaitMs, toolsPerGoal, checks },
    machines: { local: noDesktop?.socket, hub: connections.hub },
    guarded: noDesktop && { tier: noDesktop.settings.tier, roots: noDesktop.settings.roots },
    skillFolders: folders,
    language: chosenTexts()?.["language.inEnglish"],
  };
  const flags = lastingFlags(line, choice.name, settings, job.guarded);
  return await monitorRun(engine, job, { home, compartment, connections, noDesktop, flags, isJson: line.has("json") });
}

// `warrant run`: chooses what the engine may reach, starts it, and then acts as its monitor.
import type { EngineJob } from "../agent/engine.ts";
import type { Compartment } from "../base/compartment.ts";
import { readConfig } from "../base/config.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { chooseProvider, hostAndPort } from "../providers/choice.ts";
import { askReader } from "./ask_reader.ts";
import { findDesktop } from "./find_desktop.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { inheritFrom, lastingFlags } from "./resume.ts";
import { settingsFrom } from "./shared_folders.ts";

const DEFAULTS = { maxTurns: 25, roomWaitSeconds: 60 };

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  const resume = line.count("resume", 0);
  const resumed = resume === undefined ? undefined : await askReader(compartment, "conversation", resume, () => {});
  const earlierGoal = resumed && inheritFrom(resumed.events, line);
  const goal = line.words.join(" ").trim() || earlierGoal;
  if (!goal) throw usageError("usage.noGoal");
  const maxTurns = line.count("max-turns", 1) ?? DEFAULTS.maxTurns;
  const roomWaitMs = 1000 * (line.count("room-wait", 0) ?? DEFAULTS.roomWaitSeconds);
  const home = homePath();
  const wishes = {
    provider: line.text("provider"),
    model: line.text("model"),
    idleSeconds: line.count("idle-timeout", 1),
  };
  const { choice, keySource } = chooseProvider(wishes, await readConfig(home));
  if (keySource) narrate(t("provider.chosen", { provider: choice.name, source: keySource }), "dim");
  // A proxy would carry a local conversation off the machine.
  if (choice.name !== "script" && choice.endpoint.isLocal) Deno.env.set("NO_PROXY", "localhost,127.0.0.0/8,::1");

  const settings = await settingsFrom(line, home);
  using desktop = await findDesktop(line, compartment, home, settings);
  const engine = compartment.startWorker("engine", {
    socket: desktop.socket ? [desktop.socket] : [],
    ...choice.name === "script" ? { script: [choice.path] } : { provider: [hostAndPort(choice.endpoint)] },
  });

  // Loaded only now, so that it overlaps the start of the engine.
  const { monitorRun } = await import("./monitor_run.ts");
  const job: EngineJob = { goal, choice, socket: desktop.socket ?? "", settings, maxTurns, roomWaitMs, resumed };
  return await monitorRun(engine, job, {
    home,
    flags: lastingFlags(line, choice.name, settings),
    isJson: line.has("json"),
    prepareDesktop: () => desktop.prepare().finally(() => compartment.settle(line.has("container"))),
  });
}

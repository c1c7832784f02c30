// `warrant up`: dials the paired server and serves it, or prints a service that does.
import type { Compartment } from "../base/compartment.ts";
import { homePath, variables } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print } from "../base/output.ts";
import { ownProgram } from "../base/self.ts";
import { onStopSignal } from "../base/waiting.ts";
import { storedPairing } from "../controller/pairing.ts";
import { isSameOrigin, serverAt } from "../controller/server.ts";
import { launchdPlist, systemdUnit } from "../controller/service.ts";
import { ThisMachine } from "../controller/this_machine.ts";
import { takeUpLock } from "../controller/up_lock.ts";
import { Uplink } from "../controller/uplink.ts";
import type { CommandLine } from "./flags.ts";
import { storedSettings, withFlags } from "./machine_settings.ts";
import { askYesOrNo } from "./person.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const home = homePath();
  const settings = withFlags(await storedSettings(home), line, home);
  const given = line.text("endpoint");
  const otherEndpoint = given && serverAt("--endpoint", given, undefined).endpoint;
  const pairing = storedPairing(home, settings, otherEndpoint);
  if (line.has("service")) {
    const roots = line.has("root") ? settings.roots.flatMap((root) => ["--root", root]) : [];
    printService(home, [...roots, ...otherEndpoint ? ["--endpoint", otherEndpoint] : []]);
  }
  // This is no failure, so that a service manager does not start it again and again.
  if (!pairing) return narrate(t("up.notPaired"), "yellow");
  if (line.has("service")) return;

  using _lock = await takeUpLock(home);
  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  await using machine = new ThisMachine(home, settings, compartment, askYesOrNo);
  compartment.settle();

  const { endpoint } = pairing.server;
  if (!isSameOrigin(endpoint, settings.endpoint)) narrate(t("up.otherEndpoint", { endpoint }), "yellow");
  narrate(t("up.serving", { tier: settings.tier, roots: settings.roots.join(", ") || t("status.none") }));
  if (settings.tier === "shell" && !Deno.stdin.isTerminal()) narrate(t("up.nobodyThere"), "yellow");
  if (settings.tier !== "probe") machine.guard.warmUp();
  await new Uplink(home, pairing, machine, compartment).serve(stop.signal);
  narrate(t("up.stopped"));
}

function printService(home: string, flags: string[]): void {
  const env = { WARRANT_HOME: home, ...variables(["PATH", "LANG"]) };
  const service = { argv: [ownProgram(), "up", ...flags], env, logPath: `${home}/controller.log` };
  const isDarwin = Deno.build.os === "darwin";
  print(isDarwin ? launchdPlist(service) : systemdUnit(service));
  narrate(t(isDarwin ? "up.installLaunchd" : "up.installSystemd"));
  narrate(t("up.nobodyThere"), "yellow");
}

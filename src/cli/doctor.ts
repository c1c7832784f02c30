// `warrant doctor`: every check runs, whatever the others find. It needs no model, and starts no desktop.
import type { Compartment } from "../base/compartment.ts";
import type { Config } from "../base/config.ts";
import { asFailure, EXIT, Failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson, type Style } from "../base/output.ts";
import { Connections } from "./connections.ts";
import { attempt, type Check, check, failedCheck } from "./doctor/check.ts";
import {
  checkConfig,
  checkDisk,
  checkHome,
  checkPrices,
  checkProviders,
  checkSandbox,
  checkStore,
} from "./doctor/machine_checks.ts";
import { checkLedger } from "./doctor/ledger_checks.ts";
import { checkPairing } from "./doctor/pairing_check.ts";
import { checkDesktopPrograms } from "./doctor/program_checks.ts";
import { takeDesktop } from "./driver_lock.ts";
import type { CommandLine } from "./flags.ts";
import { inspect } from "./inspect.ts";
import { providerStates } from "./provider_states.ts";
import { openConfig } from "./settings.ts";

const STYLES: Record<Check["state"], Style> = { ok: "plain", fail: "red", warn: "yellow", skip: "dim" };

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  line.endsAfter(0);
  const home = homePath();
  const checks: Check[] = [];
  const report = (...found: Check[]): void => {
    checks.push(...found);
    if (!line.has("json")) found.forEach(printCheck);
  };

  // What waits for a Worker or a program goes on together, the slowest first.
  const store = checkStore(compartment);
  const disk = await checkDisk(home);
  // What fails for want of a disk is sound, and advice on damage would cost the owner a good store.
  const givenDisk = (found: Check): Check => disk.state === "fail" ? { ...found, mend: undefined } : found;
  report(await checkHome(home), disk);
  const opened = await openConfig(home).catch(asFailure);
  const config = opened instanceof Failure ? {} : opened;
  report(givenDisk(opened instanceof Failure ? failedCheck("config", opened) : checkConfig(config)));
  const providers = providerStates(compartment, config, line.has("offline"), "keepsRights");
  providers.catch(() => {}); // Met below.
  const sandbox = checkSandbox(compartment, home);
  const local = [...checkDesktopPrograms(), checkPairing(config, home), ...await checkLedger(home)];
  report(await checkPrices(home), givenDisk(await store), await sandbox, ...local);
  report(...checkProviders(await providers, config));
  report(...await checkServers(line, compartment, home, config));
  report(
    ...await checkLiveDesktop(line, compartment, home).catch((
      error,
    ) => [failedCheck("desktop", error)]),
  );

  const failed = checks.filter(({ state }) => state === "fail").length;
  if (line.has("json")) printJson(checks);
  else print(`\n${t("doctor.summary", { passed: checks.filter(({ state }) => state === "ok").length, failed })}`);
  return failed > 0 ? EXIT.failed : EXIT.finished;
}

function plan(line: CommandLine, compartment: Compartment, home: string, config: Config): Promise<Connections> {
  return Connections.plan(line, compartment, home, config, { roots: [], reads: [], offline: line.has("offline") });
}

async function checkServers(
  line: CommandLine,
  compartment: Compartment,
  home: string,
  config: Config,
): Promise<Check[]> {
  if (Object.keys(config.mcpServers ?? {}).length === 0) return [];
  const found = await attempt("servers", async () => {
    await using connections = await plan(line, compartment, home, config);
    connections.startServers();
    const { servers, bindings } = connections;
    const problems = [
      ...connections.problems,
      ...(await inspect(compartment, "tools", { servers }, bindings, "keepsRights")).problems,
    ];
    if (problems.length > 0) throw new Failure(problems.join("\n"));
    return servers.map(({ name }) => name).join(", ");
  });
  return [found];
}

async function checkLiveDesktop(line: CommandLine, compartment: Compartment, home: string): Promise<Check[]> {
  await using connections = await plan(line, compartment, home, {});
  if ((await connections.found).needsStart) return [check("desktop", "warn", t("doctor.noDesktop"))];
  await connections.prepareDesktop();
  using lock = takeDesktop(home, connections.identity, "warrant doctor");
  const { socket, bindings, hostsPrograms, identity } = connections;
  const checks = await inspect(
    compartment,
    "desktop",
    { socket, busyWith: lock.heldBy },
    bindings,
    () => compartment.settle(hostsPrograms),
  );
  return [check("desktop", "ok", identity), ...checks];
}

function printCheck({ state, title, detail, mend }: Check): void {
  const lines = [`${title}${detail ? `: ${detail}` : ""}`, ...mend ? [mend] : []].join("\n");
  print(`${t(`doctor.state.${state}`).padEnd(7)}${lines.replaceAll("\n", `\n${" ".repeat(7)}`)}`, STYLES[state]);
}

// `warrant probe`: the report that a server would get.
import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import type { FoundProgram } from "../base/machine_protocol.ts";
import { print, printJson, table } from "../base/output.ts";
import { ThisMachine } from "../controller/this_machine.ts";
import type { CommandLine } from "./flags.ts";
import { storedSettings, withFlags } from "./machine_settings.ts";
import { askYesOrNo } from "./person.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const home = homePath();
  await using machine = new ThisMachine(
    home,
    withFlags(await storedSettings(home), line, home),
    compartment,
    askYesOrNo,
  );
  compartment.settle();
  const report = await machine.report();
  if (line.has("json")) return printJson(report);

  const { hostname, platform, release, architecture, cpu_count: cpus, total_memory_bytes: memory } = report;
  const section = (title: string, rows: string[][]): string =>
    `${title}\n${table((rows.length > 0 ? rows : [[t("status.none")]]).map((row) => ["", ...row]))}`;
  const found = (programs: FoundProgram[]): string[][] =>
    programs.filter(({ present }) => present).map(({ name, version, path }) => [name, version, path]);
  print([
    t("probe.machine", { hostname, platform, release, architecture, cpus, memory: (memory / 2 ** 30).toFixed(1) }),
    section(t("status.roots"), report.roots.map((root) => [root])),
    section(t("probe.codingAgents"), found(report.coding_agents)),
    section(t("probe.toolchains"), found(report.toolchains)),
    section(t("status.agents"), report.acp_agents.map(({ id, source, version }) => [id, source, version ?? ""])),
  ].join("\n\n"));
}

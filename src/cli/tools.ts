import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { keepLoopbackDirect } from "../base/url.ts";
import type { Tool } from "../mcp/catalogue.ts";
import { Connections } from "./connections.ts";
import type { CommandLine } from "./flags.ts";
import { inspect } from "./inspect.ts";
import { openConfig } from "./settings.ts";
import { checkDesktopFlags } from "./shared_folders.ts";

const SHOWN_FOR_QUERY = 12;

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  const query = line.words.join(" ").trim();
  const limit = line.count("tools", 0) ?? (query && !line.has("json") ? SHOWN_FOR_QUERY : 0);
  if (line.has("no-desktop")) checkDesktopFlags(line, false);
  const home = homePath();
  await using connections = await Connections.plan(line, compartment, home, await openConfig(home), {
    roots: [],
    reads: [],
    offline: false,
  });
  await connections.planHub();
  await connections.prepareDesktop();
  connections.startServers();
  keepLoopbackDirect();
  const { socket, servers, hub, hasDesktop, bindings, hostsPrograms } = connections;
  const found = await inspect(
    compartment,
    "tools",
    { socket, servers, hub, hasLocalMachine: !hasDesktop, query },
    bindings,
    () => compartment.settle(hostsPrograms),
  );
  for (const problem of found.problems) narrate(problem, "yellow");

  const tools = found.tools.slice(0, limit || undefined);
  if (line.has("json")) printJson(tools.map((tool) => ({ ...tool, risk: riskOf(tool) })));
  else if (tools.length === 0) narrate(t("tools.none"));
  else print(table(tools.map((tool) => [oneLine(tool.name, 64), riskOf(tool), oneLine(tool.description, 100)])));
}

function riskOf({ isReadOnly, isDangerous }: Tool): string {
  return isReadOnly ? "read" : isDangerous ? "danger" : "write";
}

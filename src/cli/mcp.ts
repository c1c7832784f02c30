// `warrant mcp`: an MCP server on stdio, for any host.
import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { TIERS } from "../base/machine_protocol.ts";
import { narrate } from "../base/output.ts";
import { onStopSignal } from "../base/waiting.ts";
import type { LocalServerJob } from "../hub/local_messages.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { LocalMachine } from "./local_machine.ts";
import { storedSettings, withFlags } from "./machine_settings.ts";
import { ServedLedger } from "./served_ledger.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  await using machine = await allowedMachine(line, compartment);
  if (machine) narrate(t("mcp.serving", { tier: machine.listing.tier, roots: machine.listing.roots.join(", ") }));
  else narrate(t("mcp.noMachine"));
  await using ledger = new ServedLedger(homePath(), compartment);

  const server = compartment.startWorker("machine-server", {});
  const listening = (): void => compartment.settle(false, machine !== undefined);
  const stopped = Promise.withResolvers<void>();
  onStopSignal(stopped.resolve);
  const job: LocalServerJob = { machine: machine?.listing, servesLedger: true };
  await Promise.race([server.run(job, { ...machine?.requests, ...ledger.requests, listening }), stopped.promise]);
  server.end(undefined);
}

/** What is stored for a paired server never opens this machine to a host, so the line must give both limits. */
async function allowedMachine(line: CommandLine, compartment: Compartment): Promise<LocalMachine | undefined> {
  if (!line.has("allow") && !line.has("root")) return undefined;
  const hasTier = TIERS.some((tier) => line.all("allow").includes(tier));
  if (!hasTier || !line.has("root")) throw usageError("mcp.needsBoth");
  const home = homePath();
  const settings = withFlags({ ...await storedSettings(home), registryAgents: false }, line, home);
  // Stdin is the host's, and a terminal, if there is one, is the host's too.
  return new LocalMachine(home, settings, compartment, () => Promise.resolve("nobody"));
}

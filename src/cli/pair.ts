// `warrant pair`. Nothing is stored until the server has approved, so a pairing that fails leaves the last one whole.
import type { Compartment } from "../base/compartment.ts";
import { type Edit, updateConfig } from "../base/config_update.ts";
import { refuseNewerFile } from "../base/format.ts";
import { absolute, homePath, makePrivateFolder, variable } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print } from "../base/output.ts";
import { Secret } from "../base/secret.ts";
import { oneLine } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { offerPinnedAdapter } from "../controller/delegation/offer.ts";
import { Approval, PairingCode, type PairJob } from "../controller/link_messages.ts";
import { PLATFORM } from "../controller/probe.ts";
import { isSameOrigin, type Server, serverAt, startLink } from "../controller/server.ts";
import { type ControllerSettings, controllerSettings } from "../controller/settings.ts";
import { addToken, tokenPath, writeToken } from "../controller/token.ts";
import type { Confirm } from "../guard/guard.ts";
import { isWithin, realPathOf } from "../guard/roots.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { storedSettings, withFlags } from "./machine_settings.ts";
import { askYesOrNo } from "./person.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const home = homePath();
  const stored = await storedSettings(home);
  const server = chosenServer(line, stored);
  const implied = line.has("root") || stored.roots.length > 0 ? [] : [impliedRoot()];
  // What one server was allowed is not handed on to the next.
  const { tier, roots, registryAgents } = withFlags(
    { ...stored, tier: "probe", registryAgents: false },
    line,
    home,
    implied,
  );
  refuseNewerFile(tokenPath(home));
  makePrivateFolder(home);

  const name = stored.machineName ?? Deno.hostname();
  const application = { name, tier, platform: PLATFORM, agent_version: VERSION, roots };
  narrate(t("pair.asking", { name, endpoint: server.endpoint, tier, roots: roots.join(", ") }));
  const approval = await awaitApproval({ kind: "pair", server, application }, compartment);

  const machineName = oneLine(approval.name ?? "", 100) || name;
  const settings = { ...server, tier, roots, registryAgents, machineName, machineId: approval.machine_id };
  const token = new Secret(approval.token);
  await updateConfig(home, (config) => {
    addToken(home, controllerSettings(config, home), settings, token);
    return Object.entries(settings).filter(([key, value]) => value !== undefined || key in stored)
      .map(([key, value]): Edit => [["controller", key], value]);
  });
  writeToken(home, token);
  print(t("pair.done", { name: machineName, id: approval.machine_id }));

  if (tier !== "probe") {
    const confirm: Confirm = line.has("yes") ? () => Promise.resolve("yes") : askYesOrNo;
    await offerPinnedAdapter(home, compartment, confirm);
  }
  print(t("pair.next"));
}

function chosenServer(line: CommandLine, stored: ControllerSettings): Server {
  const address = line.text("endpoint");
  if (!address) throw usageError("pair.noEndpoint");
  const server = serverAt("--endpoint", address, line.text("pin"));
  if (server.pin && !server.endpoint.startsWith("https:")) throw usageError("pair.pinWithoutTls");
  const keepsPin = !server.pin && isSameOrigin(server.endpoint, stored.endpoint);
  return keepsPin ? serverAt("--endpoint", address, stored.pin) : server;
}

function impliedRoot(): string {
  const [path, userHome] = [Deno.realPathSync("."), variable("HOME")];
  if (userHome && isWithin(realPathOf(absolute(userHome)), path)) throw usageError("pair.homeAsRoot", { path });
  return path;
}

async function awaitApproval(job: PairJob, compartment: Compartment): Promise<Approval> {
  const worker = startLink(compartment, job.server);
  compartment.settle();
  const approval = await worker.run(job, {
    code(payload): void {
      const { code, url } = PairingCode.parse(payload);
      print(t("pair.code", { code: oneLine(code, 40), url: oneLine(url, 300) }));
      // The owner will paste this line into a shell.
      if (/^\w[\w-]{0,39}$/.test(code)) print(t("pair.onHub", { code }));
      narrate(t("pair.waiting"), "dim");
    },
  }).finally(() => worker.end(undefined));
  return Approval.parse(approval);
}

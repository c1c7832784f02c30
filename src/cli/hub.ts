import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { hubSocket } from "../base/machine_calls.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { tryToOpen } from "../base/socket.ts";
import { listenAddress } from "../hub/address.ts";
import { readIdentity } from "../hub/identity.ts";
import { runHub } from "../hub/monitor.ts";
import { HubStore } from "../hub/store.ts";
import { type CommandLine, usageError } from "./flags.ts";

type Action = (home: string, line: CommandLine, compartment: Compartment) => Promise<void> | void;

const ACTIONS = new Map<string, Action>([["approve", approve], ["machines", machines], ["revoke", revoke]]);

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  const [word] = line.words;
  if (word === undefined) return await serve(line, compartment);
  const action = ACTIONS.get(word);
  if (!action) throw usageError("usage.unknownCommand", { word: `hub ${word}` });
  line.allow(`hub ${word}`, ["json"]);
  await action(homePath(), line, compartment);
}

async function serve(line: CommandLine, compartment: Compartment): Promise<void> {
  const [listen, cert, key] = [line.text("listen"), line.text("cert"), line.text("key")];
  if (!listen) throw usageError("hub.needsListen");
  if (!cert !== !key) throw usageError("hub.needsBoth");
  const address = listenAddress(listen);
  const identity = cert && key ? await readIdentity(cert, key) : undefined;
  await runHub(compartment, {
    home: homePath(),
    address,
    identity,
    onReady(endpoint, pin): void {
      // The owner's certificate will be renewed, and a pin would not outlast that.
      const pinning = pin && !identity ? ` --pin ${pin}` : "";
      const command = `warrant pair --endpoint ${endpoint.includes("[") ? `'${endpoint}'` : endpoint}${pinning}`;
      if (line.has("json")) return printJson({ endpoint, pin, command });
      print(t("hub.ready", { endpoint, command }));
      if (address.isEveryInterface) narrate(t("hub.otherName", { host: address.host }));
      if (identity) narrate(t("hub.mayPin", { pin: identity.pin }));
    },
  });
}

function approve(home: string, line: CommandLine, compartment: Compartment): void {
  line.endsAfter(3);
  const code = line.words.slice(1).join(" ");
  if (!code) throw usageError("usage.needsWord", { command: "hub approve" });
  compartment.settle();
  using store = new HubStore(home, "owner");
  const machine = store.approve(code);
  if (line.has("json")) printJson(machine);
  else print(t("hub.approved", { ...machine, roots: machine.roots.join(", ") || "-" }));
  for (const id of store.idsOf(machine.name).filter((id) => id !== machine.id)) {
    narrate(t("hub.sameName", { id }), "yellow");
  }
}

async function machines(home: string, line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(1);
  const isRunning = !await tryToOpen(hubSocket(home));
  compartment.settle();
  using store = new HubStore(home, "owner");
  const listed = store.machines().map((machine) => ({ ...machine, online: isRunning && machine.online }));
  if (line.has("json")) return printJson(listed);
  if (listed.length === 0) return narrate(t("hub.noMachines"));
  const rows = listed.map((
    { id, name, online, platform, tier, roots },
  ) => [id, name, t(online ? "hub.online" : "hub.offline"), platform, tier, roots.join(", ")]);
  print(table([t("hub.columns").split("|"), ...rows]));
  if (!isRunning) narrate(t("hub.notRunning"));
}

function revoke(home: string, line: CommandLine, compartment: Compartment): void {
  line.endsAfter(2);
  const [, machine] = line.words;
  if (!machine) throw usageError("usage.needsWord", { command: "hub revoke" });
  compartment.settle();
  using store = new HubStore(home, "owner");
  const [id, ...others] = store.idsOf(machine);
  if (!id) throw failure("hub.noSuchMachine", { machine });
  if (others.length > 0) throw failure("hub.ambiguous", { machine, ids: [id, ...others].join(", ") });
  store.revoke(id);
  if (line.has("json")) printJson({ id });
  else print(t("hub.revoked", { id }));
}

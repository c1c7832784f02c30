// `warrant hook HOST` answers a host's event. `install` and `uninstall` edit its settings.
import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson } from "../base/output.ts";
import { ownProgram } from "../base/self.ts";
import { HOSTS } from "../ledger/hooks/event.ts";
import { setProgram, switchedOffIn } from "../ledger/hooks/install/install.ts";
import { INSTALLABLE, installedHooks, SCOPES, type Target } from "../ledger/hooks/install/places.ts";
import { proverOf } from "../ledger/hooks/prover.ts";
import { findProject } from "../ledger/project.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { answerHook } from "./hook_answer.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<number | void> {
  const [first, second] = line.words;
  if (first === "install" || first === "uninstall") {
    line.endsAfter(2);
    const target = { host: hostAmong(INSTALLABLE, second), scope: line.oneOf("scope", SCOPES) ?? "user" };
    return await configure(target, first === "install" ? ownProgram() : undefined, line.has("json"));
  }
  const host = hostAmong(HOSTS, first);
  line.endsAfter(1);
  line.allow(`hook ${host}`, ["json"]);
  if (Deno.stdin.isTerminal()) throw usageError("hook.needsEvent");
  return await answerHook(host, (session) => Promise.resolve(proverOf(session, compartment)));
}

function hostAmong<Name extends string>(hosts: readonly Name[], word: string | undefined): Name {
  const host = hosts.find((name) => name === word);
  if (!host) throw usageError("hook.whichHost", { hosts: hosts.join(", ") });
  return host;
}

async function configure(target: Target, program: string | undefined, asJson: boolean): Promise<void> {
  const { root } = await findProject(Deno.cwd(), homePath());
  const files = setProgram(target, root, program);
  const steps = program ? stepsLeft(target, root) : [];
  if (asJson) return printJson({ ...target, program, files, next_actions: steps });
  for (const { path, changed } of files) {
    print(t(!changed ? "hook.unchanged" : program ? "hook.added" : "hook.removed", { path }));
  }
  for (const step of steps) print(step, "bold");
}

function stepsLeft({ host, scope }: Target, root: string): string[] {
  const twin = installedHooks(root).find((other) => other.host === host && other.scope !== scope);
  const offIn = switchedOffIn({ host, scope }, root);
  const setting = host === "codex" ? "[features] hooks = false" : "disableAllHooks";
  return [
    ...offIn ? [t("hook.next.off", { path: offIn, setting })] : [],
    t(`hook.next.${host}`),
    ...scope === "project" ? [t("hook.next.project")] : [],
    ...twin ? [t("hook.next.twice", { path: twin.path, host, scope: twin.scope })] : [],
  ];
}

import credentials from "../../policy/credentials.json" with { type: "json" };
import { EXIT } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { isRefusal } from "../base/machine_protocol.ts";
import { print, printJson, table } from "../base/output.ts";
import type { ControllerSettings } from "../controller/settings.ts";
import { RULES, wordsOf } from "../guard/command_rules.ts";
import { machineFacts } from "../guard/facts.ts";
import { rootRules } from "../guard/root_rules.ts";
import { judge } from "../guard/verdict.ts";
import type { CommandLine } from "./flags.ts";
import { localRequest } from "./local_request.ts";
import { storedSettings, withFlags } from "./machine_settings.ts";
import { grantsAsJson, grantsAsText } from "./policy_grants.ts";

export async function main(line: CommandLine): Promise<number | void> {
  const home = homePath();
  if (line.words[0] === "check") return await check(line, home);
  line.endsAfter(0);
  const settings = withFlags(await storedSettings(home), line, home);
  const { tier, roots, preApproved, curatedRun, curatedExecute, registryAgents } = settings;
  const limits = { tier, roots, preApproved, curatedRun, curatedExecute, registryAgents };
  if (!line.has("json")) return print(`${rulesAsText(settings)}\n\n${grantsAsText()}`);
  printJson({ ...limits, agents: Object.keys(settings.agents), rules: RULES, credentials, ...grantsAsJson() });
}

async function check(line: CommandLine, home: string): Promise<number> {
  line.words.shift();
  const { settings, request } = await localRequest(line, home);
  const verdict = judge(request, settings, machineFacts(settings.roots, rootRules(home)));
  if (isRefusal(verdict)) {
    if (line.has("json")) printJson({ verdict: "refuse", ...verdict });
    else print(t("exec.refused", { ...verdict }), "red");
    return EXIT.failed;
  }
  const { needsConfirmation, rule, network = false } = verdict;
  if (line.has("json")) printJson({ verdict: needsConfirmation ? "confirm" : "allow", rule, writes: !rule, network });
  else {
    const access = rule ? t("policy.readOnly", { rule }) : t("policy.writable");
    print(`${t(needsConfirmation ? "policy.confirm" : "policy.allow")} ${access}`);
  }
  return EXIT.finished;
}

function rulesAsText({ tier, roots, preApproved, curatedRun, agents }: ControllerSettings): string {
  const listed = (words: string[]): string => words.join(", ") || t("policy.nothing");
  const explained = (words: string[], reason: string): string => `  ${listed(words)}\n    ${reason}`;
  const added = Object.entries(curatedRun).map(([name, firsts]) => `${name} ${firsts.join("|")}`.trim());
  const { denied, wrappers, starters, removal, paths, curated, version } = RULES;
  return [
    table([
      ["tier", tier],
      ["roots", listed(roots)],
      ["preApproved", listed(preApproved)],
      ["curatedRun", listed(added)],
      ["agents", listed(Object.keys(agents))],
    ]),
    [
      t("policy.denied"),
      ...[...denied, wrappers, removal].map(({ names, reason }) => explained(wordsOf(names), reason)),
      explained(
        [...Object.entries(starters.arguments).map((row) => row.join(" ")), ...starters.commands],
        starters.reason,
      ),
      explained(credentials.names, paths.reason),
    ].join("\n"),
    [t("policy.curated", { version }), ...curated.map(({ commands, reason }) => explained(commands, reason))].join(
      "\n",
    ),
  ].join("\n\n");
}

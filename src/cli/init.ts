// `warrant init`: the operator's token, the signing key, and the project's checks, pinned once they are approved.
import { asFailure, EXIT } from "../base/failure.ts";
import { NewerFormat } from "../base/format.ts";
import { homePath, makePrivateFolder } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson } from "../base/output.ts";
import { commandText } from "../guard/arguments.ts";
import { approvedRoots } from "../guard/root_rules.ts";
import { proposedChecks } from "../ledger/checks/proposals.ts";
import type { Criterion } from "../ledger/criterion.ts";
import { ensureToken, tokenPath } from "../ledger/operator.ts";
import { findProject, type Project } from "../ledger/project.ts";
import {
  type Difference,
  differences,
  differenceText,
  pinnedPolicy,
  pinPolicy,
  policyInProject,
  policyPath,
  type ProjectPolicy,
  writePolicy,
} from "../ledger/project_policy.ts";
import { SigningKey } from "../trail/signing_key.ts";
import type { CommandLine } from "./flags.ts";
import { askYesOrNo } from "./person.ts";

type Status = "pinned" | "unchanged" | "proposed" | "declined";

export async function main(line: CommandLine): Promise<number> {
  line.endsAfter(0);
  const project = await findProject(Deno.cwd(), homePath());
  const { root, home } = project;
  approvedRoots([root], false, home);
  const say = line.has("json") ? narrate : print;
  makePrivateFolder(home);
  say(t(ensureToken(home) ? "init.tokenMade" : "init.tokenKept", { path: tokenPath(home) }));
  const { publicKey } = await SigningKey.load(home) ?? await SigningKey.create(home);
  say(t("init.publicKey", { key: publicKey }));

  const [pinned, inFile, path] = [soundPin(project), policyInProject(project), policyPath(project)];
  const policy = inFile ?? pinned ?? { checks: proposedChecks(root) };
  const changes = pinned ? differences(pinned, policy) : [];
  const shown = `\n${proposalText(root, policy, changes)}\n`;
  const isSettled = pinned && inFile && changes.length === 0;
  const answer = isSettled || line.has("yes") ? undefined : await askYesOrNo(`${shown}\n${t("init.ask")}`);
  if (answer !== "yes" && answer !== "no") say(shown);
  const status: Status = isSettled ? "unchanged" : ANSWERED[answer ?? "yes"];
  if (status === "pinned") {
    if (!inFile) writePolicy(project, policy);
    pinPolicy(project, policy);
  }
  const isPinned = status === "pinned" || status === "unchanged";
  say(t(`init.status.${status}`, { path }));
  if (isPinned) say(t("init.next"));
  if (line.has("json")) {
    printJson({ root, public_key: publicKey, status, pinned: isPinned, path, ...policy, differences: changes });
  }
  return status === "declined" ? EXIT.failed : EXIT.finished;
}

const ANSWERED = { yes: "pinned", no: "declined", nobody: "proposed" } as const;

/** Approving again is how a damaged pin is mended. */
function soundPin(project: Project): ProjectPolicy | undefined {
  try {
    return pinnedPolicy(project);
  } catch (error) {
    if (error instanceof NewerFormat) throw error;
    narrate(asFailure(error).message, "yellow");
  }
}

function proposalText(root: string, { checks, network, readable = [] }: ProjectPolicy, changes: Difference[]): string {
  return [
    t(checks.length > 0 ? "init.checks" : "init.noChecks", { root }),
    ...checks.map(checkText),
    ...network ? [t("init.network")] : [],
    ...readable.length > 0 ? [t("init.readable", { paths: commandText(readable) })] : [],
    ...changes.length > 0 ? [t("init.differs")] : [],
    ...changes.map((change) => `  ${differenceText(change)}`),
  ].join("\n");
}

function checkText({ id, check: { argv, ...more } }: Criterion): string {
  return `  ${id}: ${commandText(argv)}${Object.keys(more).length > 0 ? `  ${JSON.stringify(more)}` : ""}`;
}

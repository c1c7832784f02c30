// The project's own checks: the file that holds them, and the copy that the operator approved.
import * as z from "zod/mini";
import { replaceFile } from "../base/durable.ts";
import { asFailure, failure, reasonOf, unlessMissing } from "../base/failure.ts";
import { infoUnlessAbsent } from "../base/files.ts";
import { NewerFormat, versionedJson } from "../base/format.ts";
import { makePrivateFolder } from "../base/home.ts";
import { t } from "../base/language.ts";
import { readStoredJson } from "../base/user_json.ts";
import { kindOf } from "../guard/roots.ts";
import { Criteria, type Criterion, keyOf, Path } from "./criterion.ts";
import type { Project } from "./project.ts";
import { PROOF } from "./rules.ts";

/** Strict, because a misspelt check would be no check. */
const ProjectPolicy = z.strictObject({
  $schema: z.optional(z.string()),
  checks: z._default(Criteria, []).check(
    z.refine((checks) => new Set(checks.map(({ id }) => id)).size === checks.length, "two checks have the same id"),
  ),
  /** Gives every check the network. */
  network: z.optional(z.boolean()),
  /** Paths that only look like credentials, such as a test's certificate. */
  readable: z.optional(z.array(Path).check(z.maxLength(100))),
});

export type ProjectPolicy = z.infer<typeof ProjectPolicy>;

export interface Difference {
  change: "added" | "changed" | "removed";
  /** A check's id, `network` or `readable`. */
  name: string;
}

export function policyPath({ root }: Project): string {
  return `${root}/.warrant/policy.json`;
}

function pinPath({ folder }: Project): string {
  return `${folder}/policy.json`;
}

/** The copy that the operator approved. Throws when it is damaged. */
export function pinnedPolicy(project: Project): ProjectPolicy | undefined {
  const path = pinPath(project);
  try {
    return unlessMissing(() => Deno.lstatSync(path)) &&
      readStoredJson(path, ProjectPolicy, 2 * PROOF.limits.inputBytes);
  } catch (error) {
    if (error instanceof NewerFormat) throw error;
    throw failure("policy.pinDamaged", { reason: asFailure(error).message });
  }
}

/** `.warrant/policy.json` as it stands, which an agent can write. Throws, naming the cause, when it is broken. */
export function policyInProject(project: Project): ProjectPolicy | undefined {
  const path = policyPath(project);
  const info = kindOf(path) && infoUnlessAbsent(path);
  // Opening a pipe would wait for ever.
  if (info && !info.isFile) throw failure("policy.notAFile", { path });
  return info && readStoredJson(path, ProjectPolicy, PROOF.limits.inputBytes, (value = {}) => value);
}

export function pinPolicy(project: Project, policy: ProjectPolicy): void {
  makePrivateFolder(project.folder);
  replaceFile(pinPath(project), `${versionedJson(policy)}\n`);
}

/** Never over a file or through a link. Lists stay on one line, as a formatter would have them. */
export function writePolicy(project: Project, policy: ProjectPolicy): void {
  const [folder, path] = [`${project.root}/.warrant`, policyPath(project)];
  const text = versionedJson(policy, 2)
    .replace(/\[\n\s+("(?:.*,\n\s+")*.*)\n\s+\]/g, (_, items: string) => `[${items.replace(/\n\s+/g, " ")}]`);
  if (kindOf(folder)?.isSymlink || kindOf(path)) throw failure("policy.notAFile", { path });
  try {
    Deno.mkdirSync(folder, { recursive: true });
    replaceFile(path, `${text}\n`, 0o644);
  } catch (error) {
    throw failure("policy.cannotWrite", { path, reason: reasonOf(error) });
  }
}

/** What approving `next` would change. */
export function differences(pinned: ProjectPolicy, next: ProjectPolicy): Difference[] {
  const [before, after] = [termsOf(pinned), termsOf(next)];
  return [...new Set([...before.keys(), ...after.keys()])].filter((key) => before.get(key) !== after.get(key))
    .map((key) => ({
      change: !before.has(key) ? "added" : after.has(key) ? "changed" : "removed",
      name: key.trim(),
    }));
}

export function differenceText({ change, name }: Difference): string {
  return t(`policy.change.${change}`, { name });
}

/** The space keeps a setting apart from a check of that id. */
function termsOf({ checks, network, readable = [] }: ProjectPolicy): Map<string, string> {
  const terms = new Map(checks.map(({ id, text, check }: Criterion) => [id, `${keyOf(check)} ${text}`]));
  if (network) terms.set(" network", "");
  if (readable.length > 0) terms.set(" readable", JSON.stringify(readable));
  return terms;
}

// Docs and pages as evidence: what each is bound to, and whether that still holds.
import { failure } from "../../base/failure.ts";
import { configPath } from "../../base/config.ts";
import { realPathOf } from "../../guard/roots.ts";
import { sha256 } from "../../trail/objects.ts";
import type { Observation } from "../events.ts";
import type { Project } from "../project.ts";
import { hashOfProjectFile } from "../project_file.ts";
import { ledgerSettings } from "../settings.ts";
import type { Surroundings } from "../surroundings.ts";
import { flagsOf } from "./excerpt.ts";
import { bytesOf } from "./installed/copy.ts";
import { type Locked, lockfilesAbove, openLockfile, versionsOf } from "./locked.ts";
import { keptResult, lastRevision } from "./records.ts";
import { addressOf, isUnder } from "./remote/address.ts";
import { fetchPage } from "./remote/pages.ts";
import { DOCS, LIMITS } from "./rules.ts";

type Binding = Record<string, string>;

export function lockBinding({ name, version, lockfile, isPreferred }: Locked, from: string): Binding {
  const role = isPreferred ? "preferred" : "also_locked";
  return { library: name, version, role, from, lockfile: lockfile.path, lockfile_sha256: lockfile.sha256 };
}

export function flagBinding(flags: string[]): Binding {
  return flags.length > 0 ? { flags: flags.join(" ") } : {};
}

/** `id` is that of a result of the docs tool. Throws with the cause. */
export async function observeDocs(around: Surroundings, id: string): Promise<Observation> {
  const observation = await keptResult(around.project, id);
  if (!observation) throw failure("docs.unknownResult", { id });
  if (!await isDocumentCurrent(around, observation)) throw failure("docs.staleResult", { id });
  return observation;
}

/** Fetches it now, if its address is configured. The source is `page`. Throws with the cause. */
export async function observePage(around: Surroundings, given: string, signal: AbortSignal): Promise<Observation> {
  const { home } = around.project;
  const url = addressOf(given);
  if (!url) throw failure("docs.badAddress", { limit: LIMITS.addressCharacters });
  const scope = (await ledgerSettings(home)).pages.map((page) => addressOf(page)!)
    .sort((a, b) => a.href.length - b.href.length).find((scope) => isUnder(url, scope));
  if (!scope) throw failure("docs.notConfigured", { url: url.origin + url.pathname, path: configPath(home) });
  const { sha256, text } = await fetchPage(around, url, scope, signal);
  return { source: "page", ref: url.href, sha256, binding: { url: url.href, ...flagBinding(flagsOf(text)) } };
}

/** For an observation of either function above. It uses no network and no Worker. */
export async function isDocumentCurrent({ project }: Surroundings, seen: Observation): Promise<boolean> {
  const { source, binding = {} } = seen;
  if (source === "page") {
    const last = await lastRevision(project, binding.url ?? "");
    return last !== undefined && last.sha256 === seen.sha256 && Math.abs(Date.now() - last.at) <= DOCS.pages.maxAgeMs;
  }
  if (source === "installed_source" && !await isStillInstalled(project, seen)) return false;
  return await isStillLocked(project, binding).catch(() => false);
}

/** A store keeps the old version's files when the link that led to them moves on. */
async function isStillInstalled({ root }: Project, { sha256: hash, binding = {} }: Observation): Promise<boolean> {
  const [file, copy, target] = [binding.file, binding.copy, binding.copy_target]
    .map((path = "") => path.startsWith("/") ? path : `${root}/${path}`);
  return realPathOf(copy!) === target && realPathOf(file!) === file && await hashOnDisk(file) === hash;
}

export function hashOnDisk(file: string): Promise<string> {
  return sha256(bytesOf(file, LIMITS.packageBytes));
}

async function isStillLocked(project: Project, binding: Binding): Promise<boolean> {
  const { library = "", version, role, from = "", lockfile = "" } = binding;
  if (!lockfilesAbove(project, from).includes(lockfile)) return false;
  if (await hashOfProjectFile(project, lockfile) === binding.lockfile_sha256) return true;
  return versionsOf(await openLockfile(project, lockfile, from), library, from)
    .some((locked) => locked.version === version && (locked.isPreferred || role !== "preferred"));
}

// Turns what a caller points at into what Warrant saw, and tells later whether that still holds.
import { failure } from "../base/failure.ts";
import { isDocumentCurrent, observeDocs, observePage } from "./docs/evidence.ts";
import type { Claim, Evidence, Observation } from "./events.ts";
import type { GivenEvidence } from "./input.ts";
import { hashOfProjectFile, readProjectFile } from "./project_file.ts";
import { isReceiptCurrent, observeReceipt } from "./receipts/evidence.ts";
import { PROOF } from "./rules.ts";
import type { Surroundings } from "./surroundings.ts";

export type Observed = Omit<Evidence, "id">;

const ASSERTED: Observation = { source: "assertion", ref: "" };

export async function observe(
  around: Surroundings,
  given: GivenEvidence,
  claim: Claim | undefined,
  signal: AbortSignal,
): Promise<Observed> {
  const about = { claim: given.claim, context: given.note };
  if (given.kind === "check") return { ...about, source: "check", ref: given.criterion };
  if (given.kind === "receipt") {
    if (!claim) throw failure("evidence.needsClaim");
    return { ...about, ...await observeReceipt(around, await readProjectFile(around.project, given.path), claim.text) };
  }
  const context = [given.kind === "assertion" && given.text, given.excerpt, given.note].filter(Boolean).join("\n");
  const stated = { claim: given.claim, stance: given.stance ?? "supports", context: context || undefined };
  if (given.kind === "assertion") return { ...stated, ...ASSERTED };
  if (given.kind === "docs") return { ...stated, ...await observeDocs(around, given.id) };
  if (given.kind === "page") return { ...stated, ...await observePage(around, given.url, signal) };
  if (given.path === undefined) {
    if (!given.excerpt) throw failure("evidence.needsPath", { kind: given.kind });
    return { ...stated, ...ASSERTED };
  }
  const { path, realPath, sha256 } = await readProjectFile(around.project, given.path);
  const isInstalled = realPath.split("/").some((name) => PROOF.installed.folders.includes(name));
  return { ...stated, source: isInstalled ? "installed_source" : given.kind, ref: path, sha256 };
}

/** A check is judged by its results instead. */
export async function isCurrent(around: Surroundings, seen: Observation): Promise<boolean> {
  if (seen.source === "assertion" || seen.source === "check") return true;
  if (seen.source === "receipt") return await isReceiptCurrent(around, seen);
  if (seen.binding) return await isDocumentCurrent(around, seen);
  return await hashOfProjectFile(around.project, seen.ref) === seen.sha256;
}

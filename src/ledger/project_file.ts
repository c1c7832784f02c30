// Reads a file that a caller names, if it is the project's and no credential.
import { relative, resolve } from "node:path";
import { failure, reasonOf } from "../base/failure.ts";
import { rootRules } from "../guard/root_rules.ts";
import { isWithin, kindOf, realPathOf } from "../guard/roots.ts";
import { sha256 } from "../trail/objects.ts";
import type { Project } from "./project.ts";
import { PROOF } from "./rules.ts";

export interface ProjectFile {
  /** From the root, as it was named. */
  path: string;
  /** The same with links resolved. */
  realPath: string;
  bytes: Uint8Array<ArrayBuffer>;
  sha256: string;
}

export async function readProjectFile({ root, home }: Project, given: string): Promise<ProjectFile> {
  const named = resolve(root, given);
  const real = realPathOf(named);
  if (!isWithin(real, root)) throw failure("evidence.outside", { path: given, root });
  const [realPath, { isCredential }] = [relative(root, real), rootRules(home)];
  // Even its hash would let a short secret be guessed.
  if (realPath.split("/").some((name) => isCredential(name))) throw failure("guard.credential", { path: given });
  const info = kindOf(real);
  if (!info?.isFile) throw failure("evidence.notAFile", { path: given, root });
  if (info.size > PROOF.limits.fileBytes) {
    throw failure("file.tooLarge", { path: given, limit: PROOF.limits.fileBytes });
  }
  const bytes = await Deno.readFile(real).catch((error) => {
    throw failure("file.unreadable", { path: given, reason: reasonOf(error) });
  });
  const path = isWithin(named, root) ? relative(root, named) : realPath;
  return { path, realPath, bytes, sha256: await sha256(bytes) };
}

/** Empty for a file that cannot be read. */
export function hashOfProjectFile(project: Project, path: string): Promise<string> {
  return readProjectFile(project, path).then(({ sha256 }) => sha256, () => "");
}

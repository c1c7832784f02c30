// Tries a check on a copy of the base commit, and then on a copy of the worktree, which differs in nothing else.
import { relative, resolve } from "node:path";
import policy from "../../../policy/checks.json" with { type: "json" };
import { lastNameOf, parentOf } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import type { Mount } from "../../guard/enclosure.ts";
import { isWithin, kindOf, realPathOf } from "../../guard/roots.ts";
import type { BaseTrial } from "../events.ts";
import type { CheckSandbox } from "./check_sandbox.ts";
import { folderMounts, isCover, type Repository, withoutWriting } from "./project_view.ts";
import type { CheckEnding } from "./runner.ts";
import { removeTree } from "./scratch.ts";

export type Trial = Pick<BaseTrial, "outcome" | "detail"> & { output: string };

/** A new repository borrows only the objects, so no hook, filter, attribute or replacement of the project's applies. */
const CHECK_OUT = `export GIT_DIR=/tmp/base.git
  git init -q --bare --template= $([ \${#1} = 40 ] || echo --object-format=sha256)
  export GIT_OBJECT_DIRECTORY="$2/objects" GIT_WORK_TREE=/scratch/copy
  git read-tree "$1"
  git checkout-index -a
  git ls-files -sz > /scratch/entries`;
/** In the sandbox a credential is empty, and a link leads nowhere that matters. */
const LAY_OVER = `tar -C "$1" --null --no-recursion -T /scratch/list -cf /scratch/files.tar
  tar -C /scratch/copy -xf /scratch/files.tar
  rm /scratch/files.tar`;
const TEST_FILES = new RegExp(policy.base.testFiles.join("|"));

export interface Subject {
  repository: Repository;
  /** The project as a check sees it. */
  view: Mount[];
  readable: string[];
  commit: string;
  files: string[];
  /** Ignored files that the check needs. */
  inputs: string[];
}

export async function tryOnCopies(sandbox: CheckSandbox, subject: Subject): Promise<Trial> {
  const { project: { root }, rules, scratch } = sandbox.setting;
  const { repository, commit, files, readable } = subject;
  const [copy, view] = [`${scratch}/copy`, withoutWriting(subject.view)];
  Deno.mkdirSync(copy);
  await sandbox.chore(CHECK_OUT, [commit, repository.common], view);
  const submodules = Deno.readTextFileSync(`${scratch}/entries`).split("\0")
    .filter((entry) => entry.startsWith("160000 ")).map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const dependencies = dependencyFolders(root, files);
  const borrowed = [...submodules, ...dependencies].filter((path) => isPlainFolder(`${root}/${path}`));
  const inputs = subject.inputs.map((path) => relative(root, resolve(root, path)));
  const links = dependencies.filter((path) => kindOf(`${root}/${path}`)!.isSymlink);
  const isLent = (path: string): boolean => [".git", ...borrowed].some((folder) => isWithin(path, `${root}/${folder}`));

  const runWith = async (paths: string[]): Promise<CheckEnding> => {
    const laid = [...new Set([...paths, ...inputs, ...links])].filter((path) =>
      !path.startsWith("../") && !isLent(`${root}/${path}`) && kindOf(`${root}/${path}`)?.isDirectory === false &&
      !view.some((mount) => mount.access === "hideFolder" && isWithin(`${root}/${path}`, mount.path))
    );
    for (const path of laid) clearWay(copy, path);
    Deno.writeTextFileSync(`${scratch}/list`, laid.map((path) => `./${path}\0`).join(""));
    if (laid.length > 0) await sandbox.chore(LAY_OVER, [root], view);
    for (const path of [".git", ...borrowed]) clearWay(copy, path);
    const ofCopy = folderMounts(copy, readable, rules).map((mount): Mount => ({
      ...mount,
      ...!isCover(mount) && { from: mount.path },
      path: root + mount.path.slice(copy.length),
    }));
    return await sandbox.run([
      ...view.filter(({ path }) => !isWithin(path, root)),
      ...ofCopy,
      ...borrowed.map((path): Mount => ({ path: `${root}/${path}`, access: "overlay" })),
      ...view.filter((mount) => isLent(mount.path) && (isCover(mount) || isWithin(mount.path, `${root}/.git`))),
    ], true);
  };

  const { outcome, output } = await runWith(files.filter(isTest));
  if (outcome === "passed") return { outcome, output };
  if (outcome !== "failed") return { outcome: "inconclusive", detail: t(`check.base.${outcome}`), output };
  // Begun afresh, so that nothing which the first run left can make the second pass, or lead a write astray.
  removeTree(copy);
  Deno.mkdirSync(copy);
  const changed = await runWith(files);
  return changed.outcome === "passed"
    ? { outcome, output }
    : { outcome: "inconclusive", detail: t("check.failsInCopy"), output: changed.output };
}

function isTest(path: string): boolean {
  return TEST_FILES.test(lastNameOf(path)) ||
    path.split("/").slice(0, -1).some((name) => policy.base.testFolders.includes(name));
}

/** Those beside any of `files` that hold none of them, and so are ignored. */
function dependencyFolders(root: string, files: string[]): string[] {
  const folders = new Set(["/"]);
  for (const file of files) {
    for (let folder = parentOf(`/${file}`); !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  const counted = new Set(files);
  return [...folders].flatMap((folder) =>
    policy.base.dependencies.map((name) => `${folder}/${name}`.replace(/^\/+/, ""))
  )
    .filter((path) => !folders.has(`/${path}`) && !counted.has(path) && kindOf(`${root}/${path}`)?.isFile === false);
}

function isPlainFolder(path: string): boolean {
  return Boolean(kindOf(path)?.isDirectory) && realPathOf(path) === path;
}

/** Leaves nothing at `path`, and only real folders above it: the commit may have a link there. */
function clearWay(copy: string, path: string): void {
  let folder = copy;
  for (const name of path.split("/").slice(0, -1)) {
    if (kindOf(folder += `/${name}`)?.isDirectory) continue;
    removeEntry(folder);
    Deno.mkdirSync(folder);
  }
  removeEntry(`${copy}/${path}`);
}

function removeEntry(path: string): void {
  if (kindOf(path)) removeTree(path);
}

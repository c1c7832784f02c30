// Git shows any object whose id it is given, and a file's content has no name there. So a revision must be a commit,
// from which every file is reached by its path.
import credentials from "../../policy/credentials.json" with { type: "json" };
import { type Argument, spelled } from "./arguments.ts";
import { fromFolder, type Place } from "./path_verdict.ts";

/** `REVISION:PATH`. A colon in braces belongs to the revision. */
const WITH_PATH = /^((?:[^:{]|\{[^}]*\})*):(.*)$/s;

export function withCommitsOnly(
  start: string[],
  read: Argument[],
  { cwd, facts }: Place,
): { argv: string[]; leavesOutHidden: boolean } {
  const hasDashes = read.some(({ followsDashes }) => followsDashes);
  const isPath = ({ value, followsDashes }: Argument): boolean =>
    hasDashes
      ? followsDashes!
      : /^:[(!^]|^[^:{]*[*?[]/.test(value!) || facts.kind(fromFolder(cwd, value!)) !== undefined;
  const options = read.filter(({ option }) => option);
  const operands = read.filter(({ option }) => !option);
  const revisions = operands.filter((operand) => !isPath(operand)).map(({ value }) => value!);
  const paths = operands.filter(isPath).map(({ value }) => value!);
  const has = (...names: string[]): boolean => options.some(({ option }) => names.includes(option!));
  const isBetweenCommits = has("--cached", "--staged") || revisions.length > 1 || revisions[0]?.includes("..");
  const readsWorkingTree = start[1] === "diff" && !isBetweenCommits;
  // A search of content tells whether a guess is in a file.
  const unsearched = has("-S", "-G")
    ? credentials.names.flatMap((name) => [name, `${name}/**`]).map((name) => `:(top,exclude,icase,glob)**/${name}`)
    : [];
  return {
    argv: [
      ...start,
      ...options.map(spelled),
      "--no-ext-diff",
      ...revisions.map(asCommits),
      "--",
      ...paths,
      ...unsearched,
    ],
    leavesOutHidden: readsWorkingTree || unsearched.length > 0,
  };
}

/** Git tries a range before a path, so each side of `..` is held to a commit by itself. */
function asCommits(revision: string): string {
  return revision.split(/(\.{2,3})(?!\/)/).map((part, index) => {
    if (index % 2 === 1 || part === "") return part;
    const [, before, path] = WITH_PATH.exec(part) ?? [];
    if (path === undefined) return part.replace(/(\^[!@]|\^-\d*)?$/, "^{commit}$1");
    return before ? `${before}^{commit}:${path}` : part;
  }).join("");
}

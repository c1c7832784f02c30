// Where a check finds programs, and what of the machine it must read to run them.
import { resolve } from "node:path";
import policy from "../../../policy/checks.json" with { type: "json" };
import sandbox from "../../../policy/sandbox.json" with { type: "json" };
import { allNamesIn, infoOf, lastNameOf, parentOf } from "../../base/files.ts";
import { variable, variables } from "../../base/home.ts";
import { TRUSTED_PATH } from "../../guard/confine.ts";
import { type Mount, reading } from "../../guard/enclosure.ts";
import { findProgram, fromUserHome, holdsPrivate, isInSystem, searchPath } from "../../guard/programs.ts";
import { isWithin, kindOf, realPathOf, type RootRules } from "../../guard/roots.ts";

const MOST_LINKS = 8;
const { toolchains, projectPrograms } = policy;

export interface Toolchains {
  mounts: Mount[];
  env: Record<string, string>;
  /** Whether the check's own program was found. */
  hasProgram: boolean;
}

export function toolchainsFor(word: string, cwd: string, root: string, rules: RootRules): Toolchains {
  const inProject = (names: string[]): string[] => [cwd, root].flatMap((top) => names.map((name) => `${top}/${name}`));
  const environments = inProject(projectPrograms.environments).filter((path) => infoOf(`${path}/pyvenv.cfg`))
    .map((path) => `${path}/bin`);
  const onPath = searchPath(variable("PATH") ?? TRUSTED_PATH, []);
  const first = new RegExp(projectPrograms.python).test(word) ? environments : [];
  const folders = [...new Set([...first, ...onPath, ...environments, ...inProject(projectPrograms.folders)])]
    .filter(infoOf);
  const program = findProgram(word, cwd, folders);
  const homes = variables(Object.keys(toolchains.homes));
  const inHomes = Object.entries(toolchains.homes)
    .flatMap(([name, parts]) => homes[name] ? parts.map((part) => `${homes[name]}/${part}`) : []);

  const bins = onPath.filter((folder) => !isWithin(realPathOf(folder), root));
  const linked = [...new Set(bins.map(realPathOf))].flatMap(linksOutOfSystem).flatMap(hopsOf);
  // An agent chooses these, and the links to them, so each counts only where programs are installed.
  const pythons = environments.flatMap((bin) => findProgram("python", "/", [bin]) ?? [])
    .filter((path) => /^(python|pypy)/.test(lastNameOf(realPathOf(path))));
  const chosen = [...program ? [program] : [], ...pythons].flatMap(hopsOf)
    .filter((path) => lastNameOf(parentOf(realPathOf(path))) === "bin" || isWithin(realPathOf(path), "/opt"));
  const programs = [...linked, ...chosen];
  const wanted = [
    ...[...bins, ...inHomes, ...programs.map(installationOf)].flatMap((path) => [resolve(path), realPathOf(path)]),
    ...[...sandbox.commands.toolchains, ...toolchains.paths].map((path) => fromUserHome(path, rules)),
  ];
  const complete = [...new Set(wanted)].flatMap(withNamesBeside);
  const shown = outermost(complete.filter((path) => mayBeShown(path, root, rules)));
  const isShown = (path: string): boolean => isInSystem(path) || shown.some((folder) => isWithin(path, folder));
  const hidden = [
    ...bins.filter((bin) => !isInSystem(bin))
      .flatMap((bin) => allNamesIn(bin).filter((name) => rules.isCredential(name)).map((name) => `${bin}/${name}`)),
    ...toolchains.hidden.map((path) => path.replace(/^\$(\w+)/, (_, name) => variable(name) ?? "/dev/null")),
  ].flatMap((path) => [resolve(path), realPathOf(path)]).filter((path) => isShown(path) && kindOf(path));
  return {
    mounts: [...shown.map(reading), ...[...new Set(hidden)].flatMap(hiding)],
    env: { ...homes, PATH: folders.join(":") },
    hasProgram: program !== undefined,
  };
}

function hiding(path: string): Mount[] {
  const { isSymlink, isDirectory } = kindOf(path)!;
  return isSymlink ? [] : [{ path, access: isDirectory ? "hideFolder" : "hideFile" }];
}

function linksOutOfSystem(folder: string): string[] {
  try {
    return [...Deno.readDirSync(folder)].filter(({ isSymlink }) => isSymlink).map(({ name }) => `${folder}/${name}`)
      .filter((path) => !isInSystem(realPathOf(path)) && findProgram(path, "/", []));
  } catch {
    return [];
  }
}

/** A path, and each that its links lead through. */
function hopsOf(path: string): string[] {
  const hops = [resolve(path)];
  for (let last; hops.length < MOST_LINKS && kindOf(last = hops.at(-1)!)?.isSymlink;) {
    hops.push(resolve(realPathOf(parentOf(last)), Deno.readLinkSync(last)));
  }
  return hops;
}

/** A program that lies among other things comes alone. */
function installationOf(program: string): string {
  const packages = /^.*?\/lib\/node_modules(?=\/)/.exec(program)?.[0];
  return packages ?? (lastNameOf(parentOf(program)) === "bin" ? parentOf(program) : program);
}

function withNamesBeside(path: string): string[] {
  const usual = Object.entries(toolchains.beside).find(([name]) => name === lastNameOf(path))?.[1];
  if (!usual || isInSystem(path)) return [path];
  const beside = (name: string): string => `${parentOf(path)}/${name}`;
  const more = Object.entries(toolchains.besideMarker).flatMap(([marker, names]) =>
    kindOf(beside(marker)) ? names : []
  );
  return [path, ...[...usual, ...more].map(beside)];
}

/** Whether a path outside the project is there, and is neither private nor the project's. */
export function mayBeShown(path: string, root: string, rules: RootRules): boolean {
  if (isInSystem(path) || isWithin(path, root) || !infoOf(path)) return false;
  const real = realPathOf(path);
  const closed = [root, rules.warrantHome, rules.runtimeFolder].flatMap((folder) => folder ? [realPathOf(folder)] : []);
  return !holdsPrivate(real, rules) && !closed.some((folder) => isWithin(real, folder) || isWithin(folder, real)) &&
    !real.split("/").some((name) => rules.isCredential(name));
}

function outermost(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(path, other))).sort();
}

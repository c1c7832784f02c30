// Which version of a library a folder of the project has locked.
import { failure } from "../../base/failure.ts";
import { infoOf, lastNameOf } from "../../base/files.ts";
import { partUrl } from "../../base/self.ts";
import type { Project } from "../project.ts";
import { readProjectFile } from "../project_file.ts";
import type { Format } from "./formats.ts";
import type { Entry } from "./lockfiles/entry.ts";
import { type Ecosystem, normalName } from "./names.ts";

/** In one folder, the earlier has the say. */
export const LOCKFILES: Record<string, { format: Format; ecosystem: Ecosystem; manifest?: string }> = {
  "npm-shrinkwrap.json": { format: "npm", ecosystem: "npm" },
  "package-lock.json": { format: "npm", ecosystem: "npm" },
  "pnpm-lock.yaml": { format: "pnpm", ecosystem: "npm" },
  "yarn.lock": { format: "yarn", ecosystem: "npm", manifest: "package.json" },
  "deno.lock": { format: "deno", ecosystem: "npm" },
  "Cargo.lock": { format: "cargo", ecosystem: "cargo", manifest: "Cargo.toml" },
  "uv.lock": { format: "python", ecosystem: "pypi" },
  "poetry.lock": { format: "python", ecosystem: "pypi" },
  "go.mod": { format: "go", ecosystem: "go" },
};

/** Every path and folder here is from the project's root, which is "". */
export interface Lockfile {
  path: string;
  folder: string;
  sha256: string;
  ecosystem: Ecosystem;
  entries: Entry[];
}

export interface Locked extends Entry {
  lockfile: Lockfile;
  /** No other locked version is closer to the asking folder. */
  isPreferred: boolean;
}

export function loadFormats(): Promise<typeof import("./formats.ts")> {
  return import(partUrl("formats").href);
}

export function joined(...parts: string[]): string {
  return parts.filter(Boolean).join("/");
}

/** From `folder` up to `top`, which holds it. */
export function foldersUp(folder: string, top = ""): string[] {
  return folder === top || !folder ? [folder] : [folder, ...foldersUp(folder.replace(/\/?[^/]*$/, ""), top)];
}

function below(top: string, folder: string): string {
  return top ? folder.slice(top.length + 1) : folder;
}

/** The nearest first. */
export function lockfilesAbove({ root }: Project, from: string, ecosystem?: Ecosystem): string[] {
  return foldersUp(from).flatMap((folder) => {
    const names = Object.keys(LOCKFILES).filter((name) => infoOf(joined(root, folder, name))?.isFile);
    return names
      .filter((name) => name !== "package-lock.json" || !names.includes("npm-shrinkwrap.json"))
      .filter((name) => !ecosystem || LOCKFILES[name]!.ecosystem === ecosystem)
      .map((name) => joined(folder, name));
  });
}

/** A run's evidence, or a session's look-ups, mostly come from one lockfile. */
let lastParsed: { key: string; entries: Entry[] | undefined } | undefined;

export async function openLockfile(project: Project, path: string, from: string): Promise<Lockfile> {
  const { format, ecosystem, manifest } = LOCKFILES[lastNameOf(path)]!;
  const folder = foldersUp(path)[1]!;
  const { bytes, sha256 } = await readProjectFile(project, path);
  const manifests: Record<string, string> = {};
  for (const member of manifest ? foldersUp(from, folder) : []) {
    const file = await readProjectFile(project, joined(member, manifest!)).catch(() => undefined);
    if (file) manifests[below(folder, member)] = new TextDecoder().decode(file.bytes);
  }
  const key = JSON.stringify([format, sha256, manifests]);
  if (lastParsed?.key !== key) {
    const { readLockfile } = await loadFormats();
    lastParsed = { key, entries: readLockfile(format, new TextDecoder().decode(bytes), manifests) };
  }
  if (!lastParsed.entries) throw failure("docs.badLockfile", { path });
  return { path, folder, sha256, ecosystem, entries: lastParsed.entries };
}

/** Each locked version of a library, the one that `from` itself uses first, and then the newest. */
export function versionsOf(lockfile: Lockfile, name: string, from: string): Locked[] {
  const members = foldersUp(below(lockfile.folder, from));
  const distance = ({ usedIn }: Entry): number => {
    const nearest = members.findIndex((member) => usedIn.includes(member));
    return nearest >= 0 ? nearest : members.length + (usedIn.length > 0 ? 0 : 1);
  };
  const entries = entriesNamed(lockfile, name).sort((a, b) => distance(a) - distance(b) || newestFirst(a, b));
  return [...Map.groupBy(entries, ({ version }) => version).values()]
    .map(([entry]) => ({ ...entry!, lockfile, isPreferred: distance(entry!) === distance(entries[0]!) }));
}

function newestFirst(a: Entry, b: Entry): number {
  const [first, second] = [a, b].map(({ version }) => version.replace(/\d+/g, (digits) => digits.padStart(16, "0")));
  return Number(first! < second!) - Number(first! > second!);
}

/** By its name, else as a module inside it (`zod/mini`), else by its published name or the end of a Go module's path. */
function entriesNamed({ entries, ecosystem }: Lockfile, given: string): Entry[] {
  const wanted = normalName(given, ecosystem);
  for (const name of foldersUp(wanted)) {
    const found = entries.filter((entry) => normalName(entry.name, ecosystem) === name);
    if (found.length > 0) return found;
  }
  const found = entries.filter(({ name, original }) =>
    original === wanted || (ecosystem === "go" && name.replace(/[/.]v\d+$/, "").endsWith(`/${wanted}`))
  );
  return found.every(({ name }) => name === found[0]!.name) ? found : [];
}

// Cargo.lock. A package without a source is the workspace's own.
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { ANOTHER_MEMBER, type Entry, listOf, MaybeText } from "./entry.ts";

const Lock = z.object({
  package: listOf(
    z.object({ name: z.string(), version: z.string(), source: MaybeText, dependencies: listOf(z.string()) }),
  ),
});
const Manifest = z.object({ package: z.object({ name: z.string() }) });

export function readCargo(text: string, manifests: Record<string, string>): Entry[] {
  const packages = Lock.parse(parse(text)).package;
  const folders = new Map(Object.entries(manifests).map(([folder, manifest]) => [crateOf(manifest), folder]));
  // A dependency is `name`, or `name version` and perhaps a source where the name is not enough.
  const members = packages.filter(({ source }) => !source).map(({ name, dependencies }) => ({
    folder: folders.get(name) ?? ANOTHER_MEMBER,
    wants: new Set(dependencies.map((dependency) => dependency.split(" ", 2).join(" "))),
  }));
  return packages.filter(({ source }) => source).map(({ name, version, source }) => ({
    name,
    version,
    origin: source!.startsWith("git+") ? "git" : undefined,
    usedIn: members.filter(({ wants }) => wants.has(name) || wants.has(`${name} ${version}`)).map(({ folder }) =>
      folder
    ),
  }));
}

function crateOf(manifest: string): string | undefined {
  try {
    return Manifest.parse(parse(manifest)).package.name;
  } catch {
    return undefined;
  }
}

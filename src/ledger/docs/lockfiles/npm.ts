// package-lock.json and npm-shrinkwrap.json, versions 1 to 3.
import * as z from "zod/mini";
import { splitAtVersion } from "../names.ts";
import { type Entry, MaybeText, tableOf } from "./entry.ts";

const Lock = z.object({
  packages: tableOf(z.object({ name: MaybeText, version: MaybeText })),
  dependencies: tableOf(z.unknown()),
});
const Nested = z.object({ version: z._default(z.string(), ""), dependencies: tableOf(z.unknown()) });

export function readNpm(text: string): Entry[] {
  const { packages, dependencies } = Lock.parse(JSON.parse(text));
  if (Object.keys(packages).length === 0) return fromTree(dependencies, "");
  return Object.entries(packages).flatMap(([place, { name, version }]) => entryAt(place, version, name));
}

function fromTree(dependencies: Record<string, unknown>, parent: string): Entry[] {
  return Object.entries(dependencies).flatMap(([name, value]) => {
    const { version, dependencies } = Nested.parse(value);
    if (version.startsWith("file:")) return fromTree(dependencies, `${version.slice("file:".length)}/`);
    const place = `${parent}node_modules/${name}`;
    const [original, aliased] = version.startsWith("npm:") ? splitAtVersion(version.slice("npm:".length)) : [];
    return [...entryAt(place, aliased ?? version, original), ...fromTree(dependencies, `${place}/`)];
  });
}

function entryAt(place: string, version: string | undefined, original: string | undefined): Entry[] {
  const [, owner = "", name] = /^(?:(.*)\/)?node_modules\/(.+)$/.exec(place) ?? [];
  if (!name || !version) return [];
  return [{ name, original, version, place, usedIn: owner.includes("node_modules/") ? [] : [owner] }];
}

// uv.lock and poetry.lock. An environment holds one version of a package, so where several are locked, that one decides.
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { type Entry, listOf, MaybeText, tableOf } from "./entry.ts";

const Lock = z.object({
  package: listOf(z.object({ name: z.string(), version: MaybeText, source: tableOf(z.unknown()) })),
});

export function readPython(text: string): Entry[] {
  return Lock.parse(parse(text)).package.flatMap(({ name, version, source }) => {
    const isOwn = source.editable || source.virtual || source.directory || source.type === "directory";
    const origin = source.git || source.type === "git" ? "git" : undefined;
    return version && !isOwn ? [{ name, version, origin, usedIn: [] }] : [];
  });
}

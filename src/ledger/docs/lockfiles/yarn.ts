// yarn.lock, classic and Berry. It does not say who asked for a range, so the manifests do.
import * as z from "zod/mini";
import { jsonOrUndefined } from "../../../base/shape.ts";
import { splitAtVersion } from "../names.ts";
import { Dependencies, type Entry, MaybeText, tableOf } from "./entry.ts";
import { parseOutline } from "./outline.ts";

const ALL_BUT_VERSIONS = /^ {2}(?!version:).*\n/gm;
const CLASSIC_ENTRY = /^([^\s#].*):\n(?: .*\n)*? {2}version "?([^"\s]+)/gm;

export function readYarn(text: string, manifests: Record<string, string>): Entry[] {
  const wanted = Object.entries(manifests).flatMap(([folder, manifest]) =>
    (Dependencies.safeParse(jsonOrUndefined(manifest)).data ?? [])
      .map(([name, range]) => ({ folder, descriptors: [`${name}@${range}`, `${name}@npm:${range}`] }))
  );
  return versionsIn(text).flatMap(([descriptors, version]) =>
    descriptors.replaceAll('"', "").split(", ").flatMap((descriptor) => {
      const [name, range] = splitAtVersion(descriptor);
      if (range === undefined || /^(workspace|link|portal|file):/.test(range)) return [];
      const original = /^npm:(@?[^@]+)@/.exec(range)?.[1];
      const usedIn = wanted.filter(({ descriptors }) => descriptors.includes(descriptor)).map(({ folder }) => folder);
      return [{ name, original, version, usedIn }];
    })
  );
}

/** The classic format only looks like YAML. */
function versionsIn(text: string): [descriptors: string, version: string][] {
  if (!/^__metadata:/m.test(text)) return [...text.matchAll(CLASSIC_ENTRY)].map(([, key, version]) => [key!, version!]);
  const entries = tableOf(z.object({ version: MaybeText })).parse(parseOutline(text, ALL_BUT_VERSIONS));
  return Object.entries(entries).map(([key, { version = "" }]) => [key, version]);
}

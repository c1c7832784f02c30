// pnpm-lock.yaml, versions 5, 6 and 9.
import * as z from "zod/mini";
import { isRecord } from "../../../base/shape.ts";
import { Dependencies, type Entry, tableOf } from "./entry.ts";
import { parseOutline } from "./outline.ts";

const Lock = z.object({ lockfileVersion: z.string(), importers: tableOf(z.unknown()), packages: tableOf(z.unknown()) });
const UNREAD = /^snapshots:\n(?:(?: .*)?\n)*|^ {4}(?:resolution|engines): \{.*\}\n/gm;
/** `/name/1.0.0_peer@2.0.0` in version 5, `/name@1.0.0(peer@2.0.0)` in 6, and no slash in 9. The name may be left out. */
const REFERENCE = /^\/?(?:((?:@[^/]+\/)?[^/@(]+)[@/])??(\d+\.\d+\.\d[^_(/]*)(?:[_(].*)?$/;

export function readPnpm(text: string): Entry[] {
  const whole = parseOutline(text, UNREAD);
  const { importers, packages } = Lock.parse(whole);
  const direct = Object.entries({ ".": whole, ...importers }).flatMap(([folder, importer]) =>
    Dependencies.parse(importer).flatMap(([name, value]) => {
      const [, original, version] = REFERENCE.exec(String(isRecord(value) ? value.version : value)) ?? [];
      return version ? [{ name, original, version, usedIn: [folder === "." ? "" : folder] }] : [];
    })
  );
  const all = Object.keys(packages).flatMap((key) => {
    const [, name, version] = REFERENCE.exec(key) ?? [];
    return name && version ? [{ name, version, usedIn: [] }] : [];
  });
  return [...direct, ...all];
}

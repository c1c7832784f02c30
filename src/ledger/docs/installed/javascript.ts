// node_modules as npm, pnpm, Yarn and Deno lay it out, Yarn's archives, and Deno's cache and vendor folder.
import * as z from "zod/mini";
import { lastNameOf } from "../../../base/files.ts";
import { jsonOrUndefined } from "../../../base/shape.ts";
import { sha256 } from "../../../trail/objects.ts";
import { loadFormats } from "../locked.ts";
import { LIMITS } from "../rules.ts";
import { bytesOf, copiesAt, type Copy, type PackageFile, type Search, textOf } from "./copy.ts";
import { foldersIn, type Places } from "./places.ts";

const Manifest = z.object({ version: z.string() });
const JsrManifest = z.object({ manifest: z.record(z.string(), z.unknown()) });
/** Deno ends each module in its cache with the response's headers. */
export const CACHE_TRAILER = "\n// denoCacheMetadata=";

export async function* javascriptCopies(search: Search): AsyncGenerator<Copy> {
  const { locked: { name, original = name, version, place, origin, urls }, places, folders } = search;
  const top = folders.at(-1)!;
  if (origin === "jsr") return yield* jsrCopies(search);
  if (urls) return yield* addressCopies(search, urls);
  const at = (paths: string[]): Iterable<Copy> => copiesAt(places, paths, versionIn);
  const starting = (folder: string, start: string): string[] =>
    foldersIn(folder).filter((path) => lastNameOf(path).startsWith(start));
  const [plus, dashed] = ["+", "-"].map((mark) => original.replace("/", mark));

  if (place) return yield* at([`${top}/${place}`]);
  yield* at(folders.map((folder) => `${folder}/node_modules/${name}`));
  for (const store of [".pnpm", ".deno"]) {
    yield* at(starting(`${top}/node_modules/${store}`, `${plus}@`).map((path) => `${path}/node_modules/${original}`));
  }
  yield* at(starting(`${top}/node_modules/.store`, `${dashed}-`).map((path) => `${path}/package`));
  yield* at(starting(`${top}/.yarn/unplugged`, `${dashed}-`).map((path) => `${path}/node_modules/${original}`));
  yield* at(packagesIn(top).map((path) => `${path}/node_modules/${name}`));
  if (search.locked.lockfile.path.endsWith("deno.lock")) {
    const registries = places.shared.deno.flatMap((cache) => foldersIn(`${cache}/npm`));
    yield* at(registries.map((registry) => `${registry}/${original}/${version}`));
  } else if (search.locked.lockfile.path.endsWith("yarn.lock")) {
    for (const cache of [`${top}/.yarn/cache`, ...places.shared.yarn]) {
      for (const path of starting(cache, `${dashed}-npm-${version}-`)) {
        const file = /^[\da-f]{10}(-\w+)?\.zip$/.test(path.split(`-npm-${version}-`).at(-1)!) && places.admit(path);
        if (file) yield { path, version, files: () => archived(places, file, `node_modules/${original}/`) };
      }
    }
  }
}

function versionIn(folder: string): string | undefined {
  return Manifest.safeParse(jsonOrUndefined(textOf(`${folder}/package.json`))).data?.version;
}

function packagesIn(top: string): string[] {
  return foldersIn(`${top}/node_modules`).flatMap((path) => lastNameOf(path).startsWith("@") ? foldersIn(path) : path);
}

async function archived(places: Places, file: string, top: string): Promise<PackageFile[]> {
  let total = 0;
  const files = (await loadFormats()).unzip(
    bytesOf(file, LIMITS.packageBytes),
    (name, size) =>
      name.startsWith(top) && !name.split("/").some((part) => places.isCredential(part)) &&
      size <= LIMITS.fileBytes && (total += size) <= LIMITS.packageBytes,
  );
  return Object.entries(files).map(([name, bytes]) => ({ name: name.slice(top.length), file, bytes }));
}

async function* jsrCopies({ locked: { name, version }, places, folders }: Search): AsyncGenerator<Copy> {
  const vendored = foldersIn(`${folders.at(-1)}/vendor`).map((host) => `${host}/${name}/${version}`);
  yield* copiesAt(places, vendored, () => version);
  for (const host of places.shared.deno.flatMap((cache) => foldersIn(`${cache}/remote/https`))) {
    const [index] = await cached(places, host, [`/${name}/${version}_meta.json`], "");
    const { data } = JsrManifest.safeParse(jsonOrUndefined(textOf(index?.file).split(CACHE_TRAILER)[0]!));
    const top = `/${name}/${version}`;
    const paths = Object.keys(data?.manifest ?? {}).map((path) => top + path);
    if (data) yield { path: host, version, files: () => cached(places, host, paths, `${top}/`) };
  }
}

async function* addressCopies({ locked: { version }, places, folders }: Search, urls: string[]): AsyncGenerator<Copy> {
  const modules = urls.flatMap((url) => URL.parse(url) ?? []);
  if (!modules[0]) return;
  const { host, pathname } = modules[0];
  const top = pathname.slice(0, pathname.indexOf(`@${version}`)) + `@${version}/`;
  yield* copiesAt(places, [`${folders.at(-1)}/vendor/${host}${top}`], () => version);
  const paths = modules.filter((url) => url.host === host).map((url) => url.pathname + url.search);
  for (const cache of places.shared.deno) {
    const path = `${cache}/remote/https/${host.replace(":", "_PORT")}`;
    const files = await cached(places, path, paths, top);
    if (files.length > 0) yield { path, version, files: () => files };
  }
}

/** Deno names a cached module after the SHA-256 of its path, and holds only those that were imported. */
async function cached(places: Places, host: string, paths: string[], top: string): Promise<PackageFile[]> {
  const files = await Promise.all(
    paths.slice(0, LIMITS.files).map(async (path) => {
      const file = places.admit(`${host}/${await sha256(new TextEncoder().encode(path))}`);
      return file && path.startsWith(top) ? [{ name: path.slice(top.length), file }] : [];
    }),
  );
  return files.flat();
}

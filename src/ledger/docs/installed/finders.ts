// Where each ecosystem keeps a library.
import { lastNameOf } from "../../../base/files.ts";
import { type Ecosystem, normalName } from "../names.ts";
import { copiesAt, type Copy, type Finder, listed, type Search, textOf } from "./copy.ts";
import { javascriptCopies } from "./javascript.ts";
import { foldersIn } from "./places.ts";

const ENVIRONMENTS = [".venv", "venv", ".env", "env"];

export const FINDERS: Record<Ecosystem, Finder> = {
  npm: javascriptCopies,
  cargo: crateCopies,
  pypi: pythonCopies,
  go: goCopies,
};

function crateCopies({ locked: { name, version, origin }, places, folders }: Search): Iterable<Copy> {
  const vendor = `${folders.at(-1)}/vendor`;
  // The release of that number is not the commit that was locked.
  const registries = origin === "git" ? [] : places.shared.cargo.flatMap(foldersIn);
  return copiesAt(
    places,
    [`${vendor}/${name}-${version}`, `${vendor}/${name}`, ...registries.map((path) => `${path}/${name}-${version}`)],
    (folder) => /^\[package\]$[^]*?^version *= *"(.+?)"/m.exec(textOf(`${folder}/Cargo.toml`))?.[1],
  );
}

/** The project's own environment is the one that runs, so another is asked only where that lacks the library. */
function pythonCopies(search: Search): Copy[] {
  const { locked: { origin, lockfile }, places: { shared }, folders } = search;
  const own = folders.flatMap((folder) => ENVIRONMENTS.map((name) => `${folder}/${name}`));
  const poetry = lockfile.path.endsWith("poetry.lock") && !origin ? shared.poetry.flatMap(foldersIn) : [];
  for (const environments of [own, shared.activated, poetry]) {
    const sites = environments.flatMap((path) => foldersIn(`${path}/lib`)).map((path) => `${path}/site-packages`);
    const copies = sites.flatMap((site) => distributionsIn(site, search));
    if (copies.length > 0) return copies;
  }
  return [];
}

/** A distribution's modules may have any names, and its RECORD lists them. */
function distributionsIn(site: string, { locked, places }: Search): Copy[] {
  const top = places.admit(site);
  return (top ? foldersIn(top) : []).flatMap((path) => {
    const [, name = "", version] = /^(.+)-([^-]+)\.dist-info$/.exec(lastNameOf(path)) ?? [];
    if (normalName(name, "pypi") !== normalName(locked.name, "pypi")) return [];
    const names = (): string[] =>
      textOf(places.admit(`${path}/RECORD`)).split("\n").map((row) => row.replace(/^"|"?,[^,]*,[^,]*$/g, ""));
    return [{ path, version, files: () => listed(places, top!, names()) }];
  });
}

function* goCopies({ locked: { name, original = name, version }, places, folders }: Search): Generator<Copy> {
  const vendor = `${folders.at(-1)}/vendor`;
  // `# module version`, and then `=> module version` if it is replaced.
  const vendored = textOf(places.admit(`${vendor}/modules.txt`)).split("\n").find((line) =>
    line.startsWith(`# ${name} `)
  );
  yield* copiesAt(places, [`${vendor}/${name}`], () => vendored?.trim().split(" ").at(-1));
  const escaped = `${original}@${version}`.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  yield* copiesAt(places, places.shared.go.map((cache) => `${cache}/${escaped}`), () => version);
}

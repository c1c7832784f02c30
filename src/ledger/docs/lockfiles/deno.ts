// deno.lock, versions 2 to 5: npm and JSR packages, and modules imported by an address that holds `name@version`.
import * as z from "zod/mini";
import { splitAtVersion } from "../names.ts";
import { type Entry, listOf, tableOf } from "./entry.ts";

const Keys = z.pipe(tableOf(z.unknown()), z.transform((table) => Object.keys(table)));
const Packages = z.object({ specifiers: tableOf(z.string()), npm: Keys, jsr: Keys });
const Member = z.object({
  dependencies: listOf(z.string()),
  packageJson: z.optional(z.object({ dependencies: listOf(z.string()) })),
});
const Lock = z.object({
  version: z.string(),
  remote: Keys,
  workspace: z.optional(z.extend(Member, { members: tableOf(Member) })),
});
const VERSIONED_ADDRESS = /\/((?:@[\w.-]+\/)?[\w.-]+)@(v?\d[\w.+-]*)(?:[/?]|$)/;

export function readDeno(text: string): Entry[] {
  const whole = JSON.parse(text);
  const { version, remote, workspace } = Lock.parse(whole);
  const { specifiers, npm, jsr } = Packages.parse(
    version === "2"
      ? { specifiers: whole.npm?.specifiers, npm: whole.npm?.packages }
      : version === "3"
      ? whole.packages ?? {}
      : whole,
  );
  const members = Object.entries(workspace ? { "": workspace, ...workspace.members } : {});
  const asked = Object.entries(specifiers).map(([specifier, resolved]) => {
    const usedIn = members
      .filter(([, { dependencies, packageJson }]) =>
        dependencies.concat(packageJson?.dependencies ?? []).includes(specifier)
      )
      .map(([folder]) => folder);
    const [name] = splitAtVersion(specifier.replace(/^\w+:/, ""));
    // Before version 4, what a specifier resolves to repeats the name.
    const key = /^\d+\./.test(resolved) ? `${name}@${resolved}` : resolved.replace(/^\w+:/, "");
    return entryOf(key, specifier.startsWith("jsr:"), workspace ? usedIn : [""]);
  });
  return [
    ...asked,
    ...npm.map((key) => entryOf(key, false)),
    ...jsr.map((key) => entryOf(key, true)),
    ...byAddress(remote),
  ];
}

/** An npm package's key ends in its peers, after a `_`. */
function entryOf(key: string, isJsr: boolean, usedIn: string[] = []): Entry {
  const [name, rest = ""] = splitAtVersion(key);
  return { name, version: rest.split("_")[0]!, usedIn, origin: isJsr ? "jsr" : undefined };
}

function byAddress(remote: string[]): Entry[] {
  const libraries = Map.groupBy(remote, (url) => VERSIONED_ADDRESS.exec(url)?.slice(1).join("@") ?? "");
  return [...libraries].map(([key, urls]) => ({ ...entryOf(key, false), origin: "url", urls }));
}

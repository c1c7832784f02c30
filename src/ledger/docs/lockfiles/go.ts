// go.mod, which fixes every version. go.sum also lists those that lost.
import type { Entry } from "./entry.ts";

export function readGo(text: string): Entry[] {
  const bare = text.replace(/\/\/.*|["`]/g, "");
  const replacements = directives(bare, "replace").map((line) => line.split("=>").map(wordsOf));
  return directives(bare, "require").map(wordsOf).flatMap(([name, required]) => {
    const replacing = (version: string | undefined): string[] | undefined =>
      replacements.find(([old]) => old![0] === name && old![1] === version)?.[1];
    // A replacement without a version is a local folder.
    const [original, version] = replacing(required) ?? replacing(undefined) ?? [name, required];
    return name && version ? [{ name, original, version, usedIn: [""] }] : [];
  });
}

/** The lines of one verb, whether each stands alone or in a block. */
function directives(text: string, verb: string): string[] {
  const pattern = new RegExp(String.raw`^[ \t]*${verb}\b[ \t]*(?:\(([^)]*)\)|(.*))`, "gm");
  return [...text.matchAll(pattern)].flatMap(([, block, line]) => (block ?? line!).split("\n"));
}

function wordsOf(line: string): string[] {
  return line.trim().split(/\s+/);
}

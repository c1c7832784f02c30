// go.mod, which fixes every version. go.sum also lists those that lost.
import type { Entry } from "./entry.ts";

export function readGo(text: string): Entry[] {
  const bare = text.replace(/\/\/.*|["`]/g, "");
  const replacements = new Map(
    directives(bare, "replace").reverse().map((line) => {
      const [old, replacement] = line.split("=>").map(wordsOf);
      return [old!.join(" "), replacement];
    }),
  );
  return directives(bare, "require").map(wordsOf).flatMap(([name, required]) => {
    // A replacement without a version is a local folder.
    const [original, version] = replacements.get(`${name} ${required}`) ?? replacements.get(name!) ?? [name, required];
    return name && version ? [{ name, original, version, usedIn: [""] }] : [];
  });
}

/** The lines of one verb, whether each stands alone or in a block. */
function directives(text: string, verb: string): string[] {
  const pattern = new RegExp(String.raw`^[ \t]*${verb}\b[ \t]*(?:\(([^)]*)|(.*))`, "gm");
  return [...text.matchAll(pattern)].flatMap(([, block, line]) => (block ?? line!).split("\n"));
}

function wordsOf(line: string): string[] {
  return line.trim().split(/\s+/);
}

// The files and folders that a sandbox is shown in place of real ones. Each is named by its content, so it never
// changes under a sandbox.
import { replaceFile } from "../base/durable.ts";
import { allNamesIn } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import { sha256 } from "../trail/objects.ts";
import { kindOf } from "./roots.ts";

export function guardFolder(home: string): string {
  return `${home}/guard`;
}

export async function fileHolding(text: string, home: string): Promise<string> {
  const path = await pathFor(text, home);
  if (!kindOf(path)) {
    makePrivateFolder(guardFolder(home));
    replaceFile(path, text);
  }
  return path;
}

/** Its files are empty, and cannot be run. */
export async function folderHolding(names: string[], home: string): Promise<string> {
  const path = `${await pathFor(names.join("/"), home)}.d`;
  const present = allNamesIn(path);
  if (present.length < names.length) makePrivateFolder(path);
  for (const name of names) if (!present.includes(name)) Deno.writeTextFileSync(`${path}/${name}`, "", { mode: 0o600 });
  return path;
}

async function pathFor(content: string, home: string): Promise<string> {
  return `${guardFolder(home)}/${await sha256(new TextEncoder().encode(content))}`;
}

/** What is at `path`, following links. Undefined when there is nothing that we can see. */
export function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** A folder's names, sorted, without the hidden ones. Empty when there is no such folder. */
export function namesIn(folder: string): string[] {
  if (!infoOf(folder)?.isDirectory) return [];
  return [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) => !name.startsWith(".")).sort();
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** What is at `path`, following links. Undefined when there is nothing that we can see. */
export function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** Also true of a link that leads nowhere, which its owner meant something by: it is not for us to replace. */
export function isTaken(path: string): boolean {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}

/** A folder's names, sorted. Empty when there is no such folder. */
export function allNamesIn(folder: string): string[] {
  return infoOf(folder)?.isDirectory ? [...Deno.readDirSync(folder)].map(({ name }) => name).sort() : [];
}

/** Without the hidden ones. */
export function namesIn(folder: string): string[] {
  return allNamesIn(folder).filter((name) => !name.startsWith("."));
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

export function lastNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

// Facts that the user asked to keep: one plain file each, in memory/.
import { replaceFile } from "../base/durable.ts";
import { asFailure, failure } from "../base/failure.ts";
import { infoOf, namesIn } from "../base/files.ts";
import { markFolder, refuseNewerFolder } from "../base/format.ts";
import { byteLength } from "../base/text.ts";
import { readUserFile } from "../base/user_file.ts";

/** Every memory is in every first request. */
const MAX_BYTES = { each: 8192, all: 32_768 };

export interface Memory {
  /** Its file's name. */
  name: string;
  text: string;
}

export function memoryFolder(home: string): string {
  return `${home}/memory`;
}

/** `problems` says which files are not used, and why. */
export function readMemories(home: string): { memories: Memory[]; problems: string[] } {
  try {
    refuseNewerFolder(memoryFolder(home));
  } catch (error) {
    return { memories: [], problems: [asFailure(error).message] };
  }
  const memories: Memory[] = [];
  const problems: string[] = [];
  let bytes = 0;
  for (const name of namesIn(memoryFolder(home)).filter((name) => !/(~|\.bak|\.swp)$/.test(name))) {
    const path = `${memoryFolder(home)}/${name}`;
    try {
      if (!infoOf(path)?.isFile) throw failure("memory.notFile", { path });
      const text = readUserFile(path, MAX_BYTES.each).replaceAll("\r\n", "\n").trim();
      if (bytes + byteLength(text) > MAX_BYTES.all) throw failure("memory.full", { path, limit: MAX_BYTES.all });
      bytes += byteLength(text);
      if (text) memories.push({ name, text });
    } catch (error) {
      problems.push(asFailure(error).message);
    }
  }
  return { memories, problems };
}

/** Gives the name of the file that holds the fact, which may have been there already. */
export async function keepMemory(home: string, fact: string): Promise<string> {
  const text = fact.trim().toWellFormed();
  const folder = memoryFolder(home);
  markFolder(folder);
  using lock = Deno.openSync(folder);
  await lock.lock(true);
  const { memories } = readMemories(home);
  const existing = memories.find((memory) => memory.text === text);
  if (existing) return existing.name;
  if (byteLength(text) >= MAX_BYTES.each) throw failure("memory.tooLong", { limit: MAX_BYTES.each });
  if (byteLength(memories.map((memory) => memory.text).join("") + text) > MAX_BYTES.all) {
    throw failure("memory.full", { path: folder, limit: MAX_BYTES.all });
  }
  const stem =
    text.normalize("NFD").toLowerCase().replace(/\p{M}/gu, "").match(/[a-z0-9]+/g)?.slice(0, 6).join("-").slice(
      0,
      60,
    ) ?? "fact";
  let name = `${stem}.md`;
  for (let copy = 2; infoOf(`${folder}/${name}`); copy++) name = `${stem}-${copy}.md`;
  replaceFile(`${folder}/${name}`, `${text}\n`);
  return name;
}

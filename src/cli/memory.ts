import { keepMemory, memoryFolder, readMemories } from "../agent/memory.ts";
import { failure } from "../base/failure.ts";
import { namesIn } from "../base/files.ts";
import { refuseNewerFolder } from "../base/format.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { type CommandLine, usageError } from "./flags.ts";

export async function main(line: CommandLine): Promise<void> {
  const home = homePath();
  const [action = "list", ...words] = line.words;
  if (action === "list") return list(home, line);
  if (!["add", "remove", "forget"].includes(action)) {
    throw usageError("usage.unknownCommand", { word: `memory ${action}` });
  }
  const argument = words.join(" ").trim();
  if (!argument) throw usageError("usage.needsWord", { command: `memory ${action}` });
  if (action === "add") {
    return narrate(t("memory.kept", { name: await keepMemory(home, argument), fact: oneLine(argument, 200) }));
  }

  refuseNewerFolder(memoryFolder(home));
  const name = namesIn(memoryFolder(home)).find((name) => name === argument || name === `${argument}.md`);
  if (!name) throw failure("memory.noSuch", { name: argument });
  Deno.removeSync(`${memoryFolder(home)}/${name}`);
  narrate(t("memory.removed", { name }));
}

function list(home: string, line: CommandLine): void {
  line.endsAfter(1);
  const { memories, problems } = readMemories(home);
  if (line.has("json")) printJson(memories);
  else if (memories.length > 0) print(table(memories.map(({ name, text }) => [name, oneLine(text, 200)])));
  else if (problems.length === 0) narrate(t("memory.none", { path: memoryFolder(home) }));
  for (const problem of problems) narrate(problem, "yellow");
}

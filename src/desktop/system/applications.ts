// The applications that a menu would show, from their .desktop files.
import { lastNameOf } from "../../base/files.ts";
import type { Programs } from "../programs.ts";

export interface Application {
  name: string;
  command: string;
  /** It has no window of its own. */
  terminal?: true;
}

/** Each file's name, then its lines. The user's own come first, and take the place of the system's. */
const ENTRIES = `IFS=:; for folder in ~/.local/share $XDG_DATA_DIRS; do
    grep -rsaHZ -m 40 -D skip --include='*.desktop' -E '^(\\[|(Name|Exec|Type|Hidden|NoDisplay|Terminal) *=)' \
      "$folder/applications" | cut -b -1000
  done; true`;

export async function listApplications(programs: Programs, signal: AbortSignal): Promise<Application[]> {
  const lines = (await programs.output(ENTRIES, { signal })).split("\n").map((line) => line.split("\0"));
  const files = new Map<string, string[]>();
  for (const [path, its] of Map.groupBy(lines, ([path]) => path!)) {
    if (!files.has(lastNameOf(path))) files.set(lastNameOf(path), its.map(([, line = ""]) => line.trim()));
  }
  return [...files.values()].flatMap(applicationIn).sort((a, b) =>
    a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1
  );
}

function applicationIn(lines: string[]): Application[] {
  const main = lines.join("\n").split(/^(?=\[)/m).find((group) => group.startsWith("[Desktop Entry]")) ?? "";
  const keys = Object.fromEntries([...main.matchAll(/^(\w+) *= *(.*)$/gm)].map(([, key, value]) => [key, value]));
  if (keys.Type !== "Application" || !keys.Name || !keys.Exec || [keys.Hidden, keys.NoDisplay].includes("true")) {
    return [];
  }
  const command = keys.Exec.replace(/%%| ?%[a-z]/gi, (code: string) => code === "%%" ? "%" : "");
  return [{ name: keys.Name, command, ...keys.Terminal === "true" && { terminal: true as const } }];
}

import { BUILT_IN_SKILLS } from "../agent/skills/built_in.ts";
import { replaceFile } from "../base/durable.ts";
import { unlessMissing } from "../base/failure.ts";
import { markFolder, refuseNewerFolder } from "../base/format.ts";
import { absolute, homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson, table } from "../base/output.ts";
import type { CommandLine } from "./flags.ts";

export function main(line: CommandLine): void {
  line.endsAfter(1);
  const [named] = line.words;
  const folder = named ? absolute(named) : `${homePath()}/skills`;
  // A folder that the user names is theirs, and may be a project's, so it gets no mark.
  (named ? refuseNewerFolder : markFolder)(folder);
  const files = Object.entries(BUILT_IN_SKILLS).map(([name, text]) => {
    const path = `${folder}/${name}/SKILL.md`;
    const existing = unlessMissing(() => Deno.readTextFileSync(path));
    if (existing !== undefined) return { name, path, state: existing === text ? "same" as const : "edited" as const };
    Deno.mkdirSync(`${folder}/${name}`, { recursive: true, mode: 0o700 });
    replaceFile(path, text);
    return { name, path, state: "written" as const };
  });
  if (line.has("json")) printJson(files);
  else print(table(files.map(({ path, state }) => [path, t(`skills.dump.${state}`)])));
}

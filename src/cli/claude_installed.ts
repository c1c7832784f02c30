import { infoOf } from "../base/files.ts";
import { variable } from "../base/home.ts";

export function isClaudeInstalled(): boolean {
  return variable("PATH")?.split(":").some((folder) => infoOf(`${folder}/claude`)) ?? false;
}

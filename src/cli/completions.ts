import { print } from "../base/output.ts";
import { bash, fish, zsh } from "./completions/shells.ts";
import { vocabulary } from "./completions/vocabulary.ts";
import { type CommandLine, usageError } from "./flags.ts";

const SHELLS = { bash, zsh, fish };

export function main(line: CommandLine): void {
  line.endsAfter(1);
  const [shell = ""] = line.words;
  if (!Object.hasOwn(SHELLS, shell)) throw usageError("usage.needsShell");
  print(SHELLS[shell as keyof typeof SHELLS](vocabulary()));
}

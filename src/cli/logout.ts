import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print } from "../base/output.ts";
import { removeToken } from "../controller/token.ts";
import type { CommandLine } from "./flags.ts";

export function main(line: CommandLine): void {
  line.endsAfter(0);
  print(t(removeToken(homePath()) ? "logout.done" : "logout.notPaired"));
}

import { print } from "../base/output.ts";
import { VERSION } from "../base/version.ts";

export function main(): void {
  print(`warrant ${VERSION}`);
}

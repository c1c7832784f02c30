// Runs Warrant in a real pseudo-terminal, made by `script`.
import { WARRANT } from "./scratch.ts";

const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

export function inTerminal(scratch, args) {
  const command = [WARRANT, ...args].map(quoted).join(" ");
  return scratch.use(scratch.spawn(["-qec", command, "/dev/null"], { program: "script", env: { NO_COLOR: "1" } }));
}

/** Waits for a question that holds `shown`, and answers it. */
export async function answer(terminal, shown, typed) {
  await terminal.prints("[y/N]");
  if (!terminal.stdout.includes(shown)) throw new Error(`"${shown}" is not in: ${terminal.stdout}`);
  terminal.stdout = "";
  await terminal.type(typed);
}

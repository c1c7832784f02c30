// Reads the command line, enters the command's compartment, and runs it.
import { Compartment } from "../base/compartment.ts";
import { asFailure, EXIT } from "../base/failure.ts";
import type { CommandName } from "../base/grants.ts";
import { narrate } from "../base/output.ts";
import { partUrl } from "../base/self.ts";
import { chooseLanguage } from "./choose_language.ts";
import { COMMANDS } from "./commands.ts";
import { CommandLine, usageError } from "./flags.ts";

/** Gives the exit code, or nothing for success. `line.words` no longer holds the command's name. */
export type CommandMain = (line: CommandLine, compartment: Compartment) => Promise<number | void> | void;

export async function enter(held: Partial<Record<CommandName, () => Promise<{ main: CommandMain }>>>): Promise<void> {
  try {
    const line = new CommandLine(Deno.args);
    await chooseLanguage(line);
    const name = pickCommand(line);
    const load = held[name];
    // A flag came before the command, so main.ts could not tell the front.
    if (!load) return await import(partUrl(COMMANDS[name].front).href);
    addEventListener("unhandledrejection", (event) => uncaught(event, event.reason));
    addEventListener("error", (event) => uncaught(event, event.error));
    const compartment = new Compartment(name);
    Deno.exit(await (await load()).main(line, compartment) ?? EXIT.finished);
  } catch (error) {
    fail(error);
  }
}

let onUncaught: (error: unknown) => void = fail;

function uncaught(event: Event, error: unknown): void {
  event.preventDefault();
  onUncaught(error);
}

/** Until the result is disposed of, `windUp` must end the command after an uncaught error. */
export function catchUncaught(windUp: (error: unknown) => void): Disposable {
  onUncaught = windUp;
  return { [Symbol.dispose]: () => void (onUncaught = fail) };
}

function fail(error: unknown): never {
  const { message, exit } = asFailure(error);
  narrate(message, "red");
  Deno.exit(exit);
}

export function commandNamed(word: string): CommandName {
  if (!Object.hasOwn(COMMANDS, word)) throw usageError("usage.unknownCommand", { word });
  return word as CommandName;
}

/** Takes the command's name off the line, and checks the flags against it. */
function pickCommand(line: CommandLine): CommandName {
  if (line.has("help")) return "help";
  if (line.has("version") && line.words[0] !== "docs") return "version"; // There it would mean a library's.
  const name = commandNamed(line.words.shift() ?? "session");
  line.allow(name, COMMANDS[name].flags);
  return name;
}

import { Compartment } from "./src/base/compartment.ts";
import { asFailure, EXIT } from "./src/base/failure.ts";
import { narrate } from "./src/base/output.ts";
import { chooseLanguage } from "./src/cli/choose_language.ts";
import { COMMANDS, pickCommand } from "./src/cli/commands.ts";
import { CommandLine } from "./src/cli/flags.ts";

function fail(error: unknown): never {
  const { message, exit } = asFailure(error);
  narrate(message, "red");
  Deno.exit(exit);
}

addEventListener("unhandledrejection", ({ reason }) => fail(reason));
addEventListener("error", ({ error }) => fail(error));

try {
  const line = new CommandLine(Deno.args);
  await chooseLanguage(line);
  const name = pickCommand(line);
  const compartment = new Compartment(name);
  const { main } = await COMMANDS[name].load();
  Deno.exit(await main(line, compartment) ?? EXIT.finished);
} catch (error) {
  fail(error);
}

import type { Compartment } from "../base/compartment.ts";
import { EXIT } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { isRefusal } from "../base/machine_protocol.ts";
import { isOutputRead, narrate, printJson, printPart } from "../base/output.ts";
import { onStopSignal } from "../base/waiting.ts";
import { RULES } from "../guard/command_rules.ts";
import { type Confirm, Guard } from "../guard/guard.ts";
import type { CommandLine } from "./flags.ts";
import { localRequest } from "./local_request.ts";
import { askYesOrNo } from "./person.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  const home = homePath();
  const { settings, request } = await localRequest(line, home);
  const confirm: Confirm = line.has("yes") ? () => Promise.resolve("yes") : askYesOrNo;
  await using guard = new Guard(home, settings, compartment, confirm, "one");
  const stop = new AbortController();
  using _signals = onStopSignal(() => stop.abort());
  let output = "";
  const onOutput = (text: string): void => {
    if (line.has("json")) output += text;
    else printPart(text);
    if (!isOutputRead()) stop.abort();
  };
  const ending = await guard.run(request, { id: `exec-${crypto.randomUUID()}`, signal: stop.signal, onOutput });

  if (line.has("json")) printJson({ outcome: isRefusal(ending) ? "refused" : "ran", ...ending, output });
  else if (isRefusal(ending)) narrate(t("exec.refused", { ...ending }), "red");
  else {
    if (ending.truncated) narrate(`\n${t("exec.truncated", { limit: RULES.limits.outputCharacters })}`, "yellow");
    if (ending.timed_out) narrate(t("exec.timedOut"), "yellow");
  }
  return isRefusal(ending) ? EXIT.failed : ending.exit_code;
}

// `assess`, `checkpoint`, `verify` and `close`: JSON on stdin, a reply on stdout.
import { EXIT, failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { isYes, t } from "../base/language.ts";
import { narrate, print, printJson } from "../base/output.ts";
import { isRecord } from "../base/shape.ts";
import { readUserFile } from "../base/user_file.ts";
import { parseUserJson } from "../base/user_json.ts";
import { onStopSignal } from "../base/waiting.ts";
import { lineFromTerminal } from "../guard/executor.ts";
import { GATES, type Operation } from "../ledger/input.ts";
import { Ledger, type Operator } from "../ledger/ledger.ts";
import { proveOperator } from "../ledger/operator.ts";
import { findProject } from "../ledger/project.ts";
import { PROOF } from "../ledger/rules.ts";
import type { Compartment } from "../base/compartment.ts";
import type { CommandMain } from "./enter.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { replyText } from "./ledger_text.ts";

export function mainOf(operation: Operation): CommandMain {
  return async (line, compartment) => {
    line.endsAfter(0);
    const project = await findProject(Deno.cwd(), homePath());
    if (line.has("operator")) proveOperator(project.home);
    const ledger = new Ledger({ project, compartment }, line.has("operator") ? atTerminal(compartment) : undefined);
    const input = inputOf(operation, line);
    const stop = new AbortController();
    // Only a check needs winding up. Anything else is safe to end at any point.
    using _signals = isRecord(input) && input.run_checks ? onStopSignal(() => stop.abort()) : undefined;
    const reply = await ledger.perform(operation, input, { signal: stop.signal, onOutput: () => {} });
    if (line.has("json")) printJson(reply);
    else print(replyText(reply));
    return reply.ok === false || stop.signal.aborted ? EXIT.failed : EXIT.finished;
  };
}

function inputOf(operation: Operation, line: CommandLine): unknown {
  const text = Deno.stdin.isTerminal() ? "" : readUserFile("stdin", PROOF.limits.inputBytes, Deno.stdin);
  const input = parseUserJson(text, "stdin");
  if (input === undefined && (operation === "assess" || operation === "checkpoint")) {
    throw usageError("ledger.noInput", { operation });
  }
  const gate = line.oneOf("gate", GATES);
  return gate && (input === undefined || isRecord(input)) ? { ...input, gate } : input === undefined ? {} : input;
}

/** Stdin holds the request, so the answer is read from the terminal that shows the question. */
function atTerminal(compartment: Compartment): Operator {
  return {
    async confirm(question): Promise<void> {
      if (!Deno.stderr.isTerminal()) throw failure("ledger.waiverNeedsTerminal");
      narrate(`${question}\n${t("ask.yesOrNo")}`, "bold");
      if (!isYes(await lineFromTerminal(compartment.program("/bin/sh")))) throw failure("ledger.waiverDeclined");
    },
  };
}

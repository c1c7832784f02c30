import type { Compartment } from "../base/compartment.ts";
import { asFailure, EXIT } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { print, printJson } from "../base/output.ts";
import { askReader } from "./ask_reader.ts";
import type { CommandLine } from "./flags.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  line.endsAfter(0);
  const asked = askReader(compartment, "audit", undefined);
  const verdict = await asked.catch((error) => ({ ok: false as const, message: asFailure(error).message }));
  if (line.has("json")) printJson(verdict);
  else if (!verdict.ok) print(verdict.message, "red");
  else {
    const { key, runs, events, journal, ledgers } = verdict;
    if (key || !(journal || ledgers)) print(key ? t("audit.intact", { runs, events, key }) : t("history.empty"));
    if (journal) print(t("audit.journalIntact", journal));
    if (ledgers) print(t("audit.ledgersIntact", { ...ledgers }));
  }
  return verdict.ok ? EXIT.finished : EXIT.failed;
}

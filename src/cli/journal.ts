import type { Compartment } from "../base/compartment.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { commandText } from "../guard/arguments.ts";
import { askReader } from "./ask_reader.ts";
import type { CommandLine } from "./flags.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const entries = await askReader(compartment, "journal", line.count("limit", 1) ?? 20);
  if (line.has("json")) return printJson(entries);
  if (entries.length === 0) return narrate(t("journal.empty"));
  print(table(entries.map(({ at, requestId, outcome, argv, prompt, detail }) => {
    const what = prompt === undefined ? commandText(argv) : `agent: ${prompt}`;
    const id = oneLine(requestId.replace(/^exec-/, ""), 64).slice(0, 8);
    return [at.replace(/\.\d+/, ""), id, outcome, `${oneLine(what, 100)}${detail && `  (${oneLine(detail, 100)})`}`];
  })));
}

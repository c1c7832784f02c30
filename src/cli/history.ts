import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { costPhrase } from "../faces/wording.ts";
import { askReader } from "./ask_reader.ts";
import { type CommandLine, wholeNumber } from "./flags.ts";
import type { ListedRun } from "./reader.ts";

const DEFAULT_LIMIT = 50;

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(1);
  const [id] = line.words;
  const isJson = line.has("json");
  if (id === undefined) return await list(compartment, line.count("limit", 1) ?? DEFAULT_LIMIT, isJson);

  const { run, items, fault } = await askReader(
    compartment,
    isJson ? "events" : "transcript",
    wholeNumber(id, "ID", 0),
  );
  if (isJson) printJson({ run, events: items, fault });
  else print(items.join("\n"));
  if (fault) throw failure("history.untrusted", { fault });
}

async function list(compartment: Compartment, limit: number, isJson: boolean): Promise<void> {
  const runs = await askReader(compartment, "list", limit + 1);
  if (isJson) printJson(runs.slice(0, limit));
  else if (runs.length === 0) narrate(t("history.empty"));
  else print(table([t("history.columns").split("|"), ...runs.slice(0, limit).map(toRow)]));
  if (runs.length > limit) narrate(t("history.more", { limit }), "dim");
}

function toRow(run: ListedRun): string[] {
  return [
    String(run.id),
    Temporal.Instant.from(run.startedAt).toZonedDateTimeISO(Temporal.Now.timeZoneId()).toString().slice(0, 16)
      .replace("T", " "),
    t(`outcome.${run.outcome ?? "open"}`),
    run.provider === "script" ? run.provider : oneLine(run.model, 30),
    String(run.turns),
    String(run.calls),
    costPhrase(run.dollars ?? undefined, run),
    oneLine(run.goal, 60),
  ];
}

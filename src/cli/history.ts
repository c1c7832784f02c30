import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { claimPhrase, costPhrase } from "../faces/wording.ts";
import { askReader } from "./ask_reader.ts";
import { type CommandLine, usageError, wholeNumber } from "./flags.ts";
import type { ListedRun } from "./reading/all_runs.ts";

const DEFAULT_LIMIT = 50;

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  if (line.words[0] === "forget") return await forget(line, compartment);
  line.endsAfter(1);
  const isJson = line.has("json");
  const number = line.count("request", 1);
  if (line.words.length === 0 && number === undefined) return await listRuns(line, compartment, isJson);
  const id = wholeNumber(line.words[0] ?? "", "ID", 0);
  if (number !== undefined) return print(await askReader(compartment, "request", { id, number }));

  const { run, items, fault } = await askReader(compartment, isJson ? "events" : "transcript", id);
  if (isJson) printJson({ run, events: items, fault });
  else print(items.join("\n"));
  if (fault) throw failure("history.untrusted", { fault });
}

export async function listRuns(line: CommandLine, compartment: Compartment, isJson: boolean): Promise<void> {
  const limit = line.count("limit", 1) ?? DEFAULT_LIMIT;
  const runs = await askReader(compartment, "list", limit + 1);
  if (isJson) printJson(runs.slice(0, limit));
  else if (runs.length === 0) narrate(t("history.empty"));
  else print(listing(runs.slice(0, limit)));
  if (runs.length > limit) narrate(t("history.more", { limit }), "dim");
}

/** The one reading command that goes on to write, so it keeps its rights. */
async function forget(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(2);
  const [, id] = line.words;
  if (id === undefined) throw usageError("usage.needsWord", { command: "history forget" });
  const { heirs, ...remnant } = await askReader(
    compartment,
    "remnant",
    wholeNumber(id, "ID", 0),
    "keepsRights",
  );
  await (await import("./forget.ts")).forget(homePath(), [remnant]);
  narrate(t("history.forgot", { run: remnant.run }));
  if (heirs.length > 0) narrate(t("history.heirs", { runs: heirs.join(", ") }), "yellow");
}

/** A row for each run, with its claims under it. */
function listing(runs: ListedRun[]): string {
  const [heading, ...rows] = table([t("history.columns").split("|"), ...runs.map(toRow)]).split("\n");
  const claimsOf = ({ proof = [] }: ListedRun): string[] => proof.map((claim) => `    ${claimPhrase(claim, 100)}`);
  return [heading, ...runs.flatMap((run, index) => [rows[index], ...claimsOf(run)])].join("\n");
}

/** Temporal would take 5 µs a row. */
function localMinute(at: Date): string {
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function toRow(run: ListedRun): string[] {
  return [
    String(run.id),
    localMinute(new Date(run.startedAt)),
    t(`outcome.${run.outcome ?? "open"}`),
    run.provider === "script" ? run.provider : oneLine(run.model, 30),
    String(run.turns),
    String(run.calls),
    costPhrase(run.dollars ?? undefined, run),
    oneLine(run.goal, 60),
  ];
}

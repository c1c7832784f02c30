// `warrant ledger`: a run, the list of runs, or an export.
import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { absolute, homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { exportLedger } from "../ledger/export.ts";
import { signoffGaps } from "../ledger/gaps.ts";
import { Ledger } from "../ledger/ledger.ts";
import { findProject, type Project } from "../ledger/project.ts";
import type { CommandLine } from "./flags.ts";
import { runText } from "./ledger_text.ts";

const LISTED = 50;

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  const [word, folder] = line.words;
  line.endsAfter(word === "export" ? 2 : 1);
  const project = await findProject(Deno.cwd(), homePath());
  if (word === "export") return await exportTo(project, folder, line);
  const ledger = new Ledger({ project, compartment });
  if (word === "list") return await list(ledger, project, line);

  const run = await ledger.store.find(word);
  const judged = await ledger.examiner.judge(run);
  const gaps = signoffGaps(run, judged);
  if (!line.has("json")) return print(runText(run, judged, gaps));
  const { id, summary, task_kind, startedAt, signoff, decisions, failures, risks } = run;
  const closed = signoff && { at: signoff.at, by: signoff.by, worktree: signoff.worktree };
  printJson({
    run_id: id,
    summary,
    task_kind,
    startedAt,
    signoff: closed,
    ...judged,
    decisions,
    failures,
    risks,
    gaps,
  });
}

async function list({ store }: Ledger, { root }: Project, line: CommandLine): Promise<void> {
  const runs = await store.list(line.count("limit", 1) ?? LISTED);
  if (line.has("json")) return printJson(runs);
  if (runs.length === 0) return narrate(t("ledger.noRun", { root }));
  print(table(runs.map(({ run_id, startedAt, task_kind, isClosed, summary }) => [
    run_id,
    startedAt.slice(0, 16).replace("T", " "),
    task_kind,
    t(isClosed ? "ledger.listedClosed" : "ledger.listedOpen"),
    oneLine(summary, 80),
  ])));
}

/** By default outside the project, where it would be an edit that makes every pass stale. */
async function exportTo(project: Project, given: string | undefined, line: CommandLine): Promise<void> {
  const stamp = new Date().toISOString().replace(/\W/g, "");
  const folder = given === undefined ? `${project.home}/exports/${project.hash}-${stamp}` : absolute(given);
  const counts = await exportLedger(project, folder);
  if (!counts) throw failure("ledger.noRun", { root: project.root });
  if (line.has("json")) printJson({ folder, ...counts });
  else print(t("ledger.exported", { folder, ...counts }));
}

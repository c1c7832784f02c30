// The ledger, for a person.
import { t } from "../base/language.ts";
import { table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { commandText } from "../guard/arguments.ts";
import type { Run } from "../ledger/events.ts";
import type { Judgement } from "../ledger/judgement.ts";
import type { Reply } from "../ledger/reply.ts";
import type { Gap } from "../ledger/gaps.ts";

const LINE = 160;

export function replyText({ run_id, ok, gate = "", signoff, claims, checks = [], ...left }: Reply): string {
  const values = { id: run_id ?? "", gate };
  const verdict = signoff
    ? "ledger.signedOff"
    : ok
    ? "ledger.gateOpen"
    : ok === false
    ? "ledger.gateShut"
    : "ledger.run";
  return [
    t(verdict, values),
    section("claims", claims.map(({ id, status }) => [id, t(`ledger.status.${status}`)])),
    section("checks", checks.map(({ id, status }) => [id, t(`ledger.status.${status}`)])),
    ...checks.map(({ output }) => output?.trimEnd()),
    section("gaps", [...left.unresolved.map(({ reason }) => [reason]), ...left.more ? [[`+${left.more}`]] : []]),
    section("next", left.next_actions.map((action) => [action])),
  ].filter(Boolean).join("\n\n");
}

export function runText(run: Run, { claims, evidence, checks }: Judgement, gaps: Gap[]): string {
  const remarks = (items: unknown[]): string[][] =>
    items.map((item) => [oneLine(typeof item === "string" ? item : JSON.stringify(item), LINE)]);
  const state = run.signoff
    ? t(gaps.length > 0 ? "ledger.closedButChanged" : "ledger.closedAt", { at: run.signoff.at })
    : t("ledger.notClosed");
  return [
    `${run.id}  ${run.task_kind}  ${oneLine(run.summary, LINE)}\n${state}`,
    section(
      "claims",
      claims.map(({ id, status, materiality, kind, text, reason }) => [
        id,
        t(`ledger.status.${status}`),
        materiality,
        kind,
        oneLine(reason ? `${text} (${reason})` : text, LINE),
      ]),
    ),
    section(
      "evidence",
      evidence.map(({ id, claim = "-", effect, trust, ref, context = "" }) => [
        id,
        claim,
        t(`ledger.status.${effect}`),
        trust,
        oneLine(ref || context, LINE),
      ]),
    ),
    section(
      "checks",
      checks.map(({ id, status, counts, origin, check }) => [
        id,
        t(`ledger.status.${status === "passed" && !counts ? "never_failed" : status}`),
        t(`ledger.origin.${origin}`),
        oneLine(commandText(check.argv), LINE),
      ]),
    ),
    section("decisions", remarks(run.decisions)),
    section("failures", remarks(run.failures)),
    section("risks", remarks(run.risks.map(({ action }) => action))),
    section("gaps", gaps.map(({ reason }) => [reason])) || t("ledger.noGaps"),
  ].filter(Boolean).join("\n\n");
}

type Heading = "claims" | "evidence" | "checks" | "decisions" | "failures" | "risks" | "gaps" | "next";

function section(heading: Heading, rows: string[][]): string {
  return rows.length > 0 ? `${t(`ledger.heading.${heading}`)}\n${table(rows.map((row) => ["", ...row]))}` : "";
}

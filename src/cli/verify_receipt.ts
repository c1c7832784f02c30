// `verify --receipt FILE --key PUBLIC`. It reads no store, and writes nothing.
import type { Compartment } from "../base/compartment.ts";
import { asFailure, EXIT, failure } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { absolute, homePath, variable } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { readUserFile } from "../base/user_file.ts";
import { realPathOf } from "../guard/roots.ts";
import { findProject } from "../ledger/project.ts";
import { holdAgainstCheckout } from "../ledger/receipts/checkout.ts";
import { opened, publicKeyIn, RECEIPT_BYTES } from "../ledger/receipts/envelope.ts";
import { AGENT_RUN, hasExpired, SIGNOFF, type Statement, statementIn, VERDICT } from "../ledger/receipts/statement.ts";
import { type CommandLine, usageError } from "./flags.ts";

const KEY_BYTES = 4096;
const CLAIM_CHARACTERS = 200;

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  line.endsAfter(0);
  const [path, key] = [line.text("receipt"), line.text("key")];
  if (!path || !key) throw usageError("receipt.needsBoth");
  if (line.has("operator")) throw usageError("usage.strayFlag", { flag: "--operator", command: "verify --receipt" });
  const needsSignoff = line.oneOf("gate", ["signoff"]) !== undefined;
  try {
    const statement = await verified(path, key, needsSignoff, compartment);
    if (line.has("json")) printJson({ ok: true, statement });
    else print(linesOf(statement).join("\n"));
    return EXIT.finished;
  } catch (error) {
    if (!line.has("json")) throw error;
    printJson({ ok: false, reason: asFailure(error).message });
    return EXIT.failed;
  }
}

async function verified(
  named: string,
  given: string,
  needsSignoff: boolean,
  compartment: Compartment,
): Promise<Statement> {
  const isPiped = named === "-" || named === "/dev/stdin";
  const path = isPiped ? "stdin" : named;
  // What names no file is never quoted: it may be a private key, given by mistake.
  const isFile = infoOf(given) !== undefined || given.startsWith("/dev/fd/");
  const key = publicKeyIn(isFile ? readUserFile(given, KEY_BYTES) : given);
  if (!key) throw failure("receipt.badKey");
  const text = readUserFile(path, RECEIPT_BYTES, isPiped ? Deno.stdin : undefined);
  const signed = await opened(text, [key], path);
  if (!signed) throw failure("receipt.badSignature", { path, key });
  const statement = statementIn(signed.payload, path);
  if (statement.predicateType === SIGNOFF) {
    const project = await findProject(Deno.cwd(), variable("WARRANT_HOME") ?? variable("HOME") ? homePath() : "");
    const files = [...isPiped ? [] : [path], ...isFile ? [given] : []].map((file) => realPathOf(absolute(file)));
    await holdAgainstCheckout({ project, compartment }, statement, files);
  } else if (needsSignoff) throw failure("receipt.noSignoff", { path });
  else if (statement.predicateType === AGENT_RUN) {
    const { run, outcome } = statement.predicate;
    if (outcome !== "finished") throw failure("receipt.notFinished", { run, outcome });
  } else {
    const { verdict, expires } = statement.predicate;
    if (hasExpired(expires)) throw failure("receipt.expired", { path, expires: expires! });
    if (verdict === "refuted") throw failure("receipt.refuted", { path });
  }
  return statement;
}

function linesOf({ predicateType, predicate }: Statement): string[] {
  const short = (text: string): string => oneLine(text, CLAIM_CHARACTERS);
  if (predicateType === VERDICT) return [t("receipt.holds.verdict", { claim: short(predicate.claim) })];
  if (predicateType === AGENT_RUN) {
    return [
      t("receipt.holds.run", { run: predicate.run, goal: short(predicate.goal) }),
      ...predicate.claims.filter(({ proven }) => proven).map(({ text, by }) =>
        t(by === "user" ? "receipt.provenByUser" : "receipt.provenByModel", { claim: short(text) })
      ),
    ].map((text, index) => index > 0 ? `  ${text}` : text);
  }
  return [
    t("receipt.holds.signoff", {
      id: predicate.run_id,
      at: predicate.signed_off_at,
      summary: short(predicate.summary),
    }),
    ...predicate.claims.map(({ id, status, text }) => `  ${id} ${status}: ${short(text)}`),
    ...predicate.checks.map(({ id, origin }) => `  ${t("receipt.check", { id, origin })}`),
  ];
}

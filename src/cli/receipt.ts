import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, printJson } from "../base/output.ts";
import { findProject } from "../ledger/project.ts";
import { sealed } from "../ledger/receipts/envelope.ts";
import { runStatement, signoffStatement, type Statement } from "../ledger/receipts/statement.ts";
import { LedgerStore } from "../ledger/store.ts";
import { keyPath, SigningKey } from "../trail/signing_key.ts";
import { askReader } from "./ask_reader.ts";
import { type CommandLine, usageError } from "./flags.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(1);
  const [[id = ""], home] = [line.words, homePath()];
  if (!/^(\d{1,9}|L[\w-]+)$/.test(id)) throw usageError("receipt.needsId");
  const key = await SigningKey.load(home);
  const statement = id.startsWith("L")
    ? await ofSignoff(id, home)
    : runStatement(await askReader(compartment, "attested", Number(id)));
  if (!key) throw failure("trail.keyDamaged", { path: keyPath(home) });
  printJson(await sealed(statement, key));
  narrate(t("receipt.signed", { key: key.publicKey }));
}

async function ofSignoff(id: string, home: string): Promise<Statement> {
  const project = await findProject(Deno.cwd(), home);
  const run = await new LedgerStore(project).read(id);
  if (!run) throw failure("ledger.noSuchRun", { id, root: project.root });
  return signoffStatement(run);
}

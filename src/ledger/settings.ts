// What the operator set under `ledger` in config.json.
import * as z from "zod/mini";
import { configPath, readConfig } from "../base/config.ts";
import { failure } from "../base/failure.ts";
import { t, type TextKey } from "../base/language.ts";
import { parseShape } from "../base/shape.ts";
import { Criteria } from "./criterion.ts";
import { libraryOf } from "./docs/names.ts";
import { addressOf, isTemplate } from "./docs/remote/address.ts";
import { LIMITS } from "./docs/rules.ts";

const fitting = (fits: (text: string) => unknown, key: TextKey): z.ZodMiniString<string> =>
  z.string().check(z.refine(fits, { error: () => t(key) }));
const LibraryName = z.string().check(z.refine((name) => libraryOf(name) && !libraryOf(name)!.version));
const Templates = z.array(fitting(isTemplate, "docs.settingTemplate")).check(z.maxLength(LIMITS.addresses));

/** Strict, because a misspelt check would be no check. */
const Settings = z.strictObject({
  /** They apply to every project. */
  checks: z._default(Criteria, []),
  /** Each independent verifier's public key, by its name. */
  verifiers: z._default(z.record(z.string(), z.string()), {}),
  /** Each library's official docs, as addresses with `{version}` in them. */
  docs: z._default(z.record(LibraryName, Templates), {}),
  /** Addresses under which a page may be fetched as evidence. */
  pages: z._default(z.array(fitting(addressOf, "docs.settingAddress")), []),
});

export type LedgerSettings = z.infer<typeof Settings>;

export async function ledgerSettings(home: string): Promise<LedgerSettings> {
  const { ledger = {} } = await readConfig(home);
  const refuse = (problem: string): Error => failure("file.wrongShape", { path: configPath(home), problem });
  return parseShape(z.object({ ledger: Settings }), { ledger }, refuse).ledger;
}

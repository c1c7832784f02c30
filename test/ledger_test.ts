import assert from "node:assert/strict";
import { LedgerProject } from "./support/ledger.ts";

Deno.test("a bugfix closes", async () => {
  await using p = new LedgerProject();
  await p.prove();
  assert.equal((await p.ask("close")).ok, true);
});

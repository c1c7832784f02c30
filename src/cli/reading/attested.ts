import shapes from "../../../policy/secrets.json" with { type: "json" };
import { inOutline, type RunSummary, summarize } from "../../agent/record.ts";
import { failure } from "../../base/failure.ts";
import { Mask } from "../../guard/mask.ts";
import type { RunPredicate } from "../../ledger/receipts/statement.ts";
import { show, type Source, trusted } from "./one_run.ts";

/** What a receipt says of a run. It is made to be shared, so it is masked. */
export async function attested(source: Source, id: number): Promise<RunPredicate> {
  let summary: RunSummary | undefined;
  let goal = "";
  const { run, items } = trusted(
    await show(source, id, (event, { seq, at, hash }) => {
      summary = summarize(summary, event, at);
      if (event.kind === "started") goal = event.goal;
      return [{ seq, at, hash }];
    }, inOutline),
  );
  const [{ outcome, provider, startedAt, proof = [] }, last] = [summary!, items.at(-1)!];
  if (outcome === "forgotten") throw failure("receipt.forgotten", { run });
  if (!outcome) throw failure("receipt.notEnded", { run });
  const claims = proof.map(({ claim, passed, by }) => ({ text: claim, proven: passed, by }));
  const times = { started_at: startedAt, ended_at: last.at };
  const chain = { events: last.seq, tip: last.hash };
  return { run, outcome, provider, ...new Mask(shapes).value({ goal, claims }), ...times, chain };
}

// The reader's check of every store.
import { namesIn } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import { journalStore } from "../../guard/journal_store.ts";
import { ledgerStore } from "../../ledger/listing.ts";
import { storesFolder } from "../../ledger/project.ts";
import { Tampered, TrailReader } from "../../trail/reader.ts";
import { unreadable } from "../../trail/store.ts";
import type { Source } from "./one_run.ts";

interface Totals {
  runs: number;
  events: number;
}

export type Verdict =
  | Totals & {
    ok: true;
    key?: string;
    journal?: { events: number; key: string };
    ledgers?: Totals & { projects: number; key: string };
  }
  | { ok: false; store: string; run: number; event: number; fault: string; message: string };

/** With `newest`, only that many runs of each store are read. */
export async function audit({ home, trail }: Source, newest: number | undefined): Promise<Verdict> {
  let store = "agent";
  let other: Parameters<typeof unreadable>[0] | undefined;
  try {
    const verdict: Verdict = {
      ok: true,
      ...await trail?.audit(undefined, newest) ?? { runs: 0, events: 0 },
      key: trail?.key.publicKey,
    };
    store = "journal";
    using pages = await TrailReader.open(other = journalStore(home));
    verdict.journal = pages && { events: (await pages.audit(undefined, newest)).events, key: pages.key.publicKey };
    for (const hash of namesIn(storesFolder(home)).filter((name) => /^[0-9a-f]{16}$/.test(name))) {
      store = `stores/${hash}`;
      using ledger = await TrailReader.open(other = ledgerStore({ home, folder: `${home}/${store}` }));
      if (!ledger) continue;
      const { runs, events } = await ledger.audit(undefined, newest);
      const total = verdict.ledgers ??= { projects: 0, runs: 0, events: 0, key: ledger.key.publicKey };
      total.projects++;
      total.runs += runs;
      total.events += events;
    }
    return verdict;
  } catch (error) {
    if (!(error instanceof Tampered)) throw other ? unreadable(other, error) : error;
    const place = store === "journal" ? "audit.inJournal" : "audit.inLedger";
    const message = store === "agent" ? error.message : t(place, { store, fault: error.message });
    return { ok: false, store, run: error.run, event: error.event, fault: error.fault, message };
  }
}

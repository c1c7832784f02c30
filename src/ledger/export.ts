// A project's ledger as plain files, whose chains can be checked without Warrant.
import { writeFully } from "../base/durable.ts";
import { Failure, failure, reasonOf, unlessMissing } from "../base/failure.ts";
import { allNamesIn } from "../base/files.ts";
import { Objects } from "../trail/objects.ts";
import { TrailReader } from "../trail/reader.ts";
import { ledgerStore } from "./listing.ts";
import type { Project } from "./project.ts";

/** Undefined when there is no ledger. events.jsonl appears only once every run has been checked and written. */
export async function exportLedger(
  project: Project,
  folder: string,
): Promise<{ events: number; objects: number } | undefined> {
  using trail = await TrailReader.open(ledgerStore(project));
  if (!trail) return undefined;
  if (allNamesIn(folder).length > 0) throw failure("ledger.exportNotEmpty", { folder });
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = `${folder}/events.jsonl.part`;
  try {
    using file = Deno.openSync(draft, { write: true, createNew: true, mode: 0o600 });
    const digests = new Set<string>();
    const { events } = await trail.audit((_event, link) => {
      writeFully(file, new TextEncoder().encode(`${JSON.stringify(link)}\n`));
      for (const digest of [link.body_object, ...link.attachments.split(" ")]) if (digest) digests.add(digest);
    });
    const [from, to] = [new Objects(project.folder), new Objects(folder)];
    for (const digest of digests) await to.put(from.read(digest)!);
    Deno.renameSync(draft, `${folder}/events.jsonl`);
    return { events, objects: digests.size };
  } catch (error) {
    unlessMissing(() => Deno.removeSync(draft));
    throw error instanceof Failure ? error : failure("ledger.cannotExport", { folder, reason: reasonOf(error) });
  }
}

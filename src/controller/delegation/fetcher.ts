// The `fetcher` Worker: gets one thing from one host. It also carries the lockfile, which the main bundle cannot afford.
import * as z from "zod/mini";
import { failure, reasonOf } from "../../base/failure.ts";
import { limited } from "../../base/limited.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { serveJob } from "../../base/worker_job.ts";
import lockfile from "./claude_lock.json" with { type: "json" };
import type { Errand } from "./fetching.ts";
import { IndexEntry } from "./registry_index.ts";

const MAX_BYTES = { index: 4 << 20, file: 512 << 20 };

serveJob<Errand>(async (errand) => {
  if (errand.want === "lockfile") return JSON.stringify(lockfile);
  try {
    const response = await fetch(errand.url, { redirect: "manual" });
    const location = response.headers.get("location");
    if (location && !response.ok) return { movedTo: new URL(location, errand.url).href };
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const body = limited(response, MAX_BYTES[errand.want]).body!;
    if (errand.want === "file") return await Deno.writeFile(errand.path, body, { mode: 0o600 });
    return entriesOf(await new Response(body).text());
  } catch (error) {
    throw failure("delegation.cannotFetch", { host: new URL(errand.url).host, reason: reasonOf(error) });
  }
});

/** One entry that we cannot read does not spoil the others. */
function entriesOf(text: string): IndexEntry[] {
  const { data } = z.object({ agents: z.array(z.unknown()) }).safeParse(jsonOrUndefined(text));
  if (!data) throw failure("delegation.notAnIndex");
  return data.agents.flatMap((entry) => IndexEntry.safeParse(entry).data ?? []);
}

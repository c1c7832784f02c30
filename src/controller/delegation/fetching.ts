// The monitor's side of the `fetcher` Worker.
import type { Compartment } from "../../base/compartment.ts";
import { failure } from "../../base/failure.ts";
import type { Bindings } from "../../base/grants.ts";
import { isRecord } from "../../base/shape.ts";
import { hostAndPort, isLoopback, keepLoopbackDirect } from "../../base/url.ts";
import { onAbort } from "../../base/waiting.ts";

const MAX_REDIRECTS = 5;

type Download = { want: "index"; url: string } | { want: "file"; url: string; path: string };
export type Errand = { want: "lockfile" } | Download;

export async function askFetcher(
  compartment: Compartment,
  errand: Errand,
  bindings: Bindings = {},
  signal: AbortSignal = new AbortController().signal,
): Promise<unknown> {
  const worker = compartment.startWorker("fetcher", bindings);
  using _ = onAbort(signal, () => worker.end(signal.reason));
  return await worker.run(errand).finally(() => worker.end(undefined));
}

/** Each redirect gets a Worker of its own, granted that host alone. Only a registry on loopback may point there. */
export async function download(
  compartment: Compartment,
  errand: Download,
  registry: string,
  signal: AbortSignal,
): Promise<unknown> {
  keepLoopbackDirect();
  const file = errand.want === "file" ? [errand.path] : [];
  for (let redirects = 0, address = errand.url; redirects <= MAX_REDIRECTS; redirects++) {
    const url = URL.parse(address);
    const isAllowed = url && !url.hostname.includes("*") &&
      (isLoopback(url) ? /^https?:$/.test(url.protocol) && isLoopback(new URL(registry)) : url.protocol === "https:");
    if (!isAllowed) throw failure("delegation.badAddress");
    const answer = await askFetcher(
      compartment,
      { ...errand, url: url.href },
      { host: [hostAndPort(url.href)], file },
      signal,
    );
    if (!isRecord(answer) || typeof answer.movedTo !== "string") return answer;
    address = answer.movedTo;
  }
  throw failure("delegation.manyRedirects", { limit: MAX_REDIRECTS });
}

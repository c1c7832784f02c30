// Has pages fetched, and remembers the revision that each address last gave.
import * as z from "zod/mini";
import { failure, reasonOf } from "../../../base/failure.ts";
import { t } from "../../../base/language.ts";
import { hostAndPort, keepLoopbackDirect } from "../../../base/url.ts";
import { within } from "../../../base/waiting.ts";
import type { Surroundings } from "../../surroundings.ts";
import { digestOf, noteRevision } from "../records.ts";
import { LIMITS } from "../rules.ts";
import type { Topic } from "../topic.ts";
import { addressOf, isUnder } from "./address.ts";
import type { Link } from "./html.ts";

export interface Errand {
  url: string;
  /** The configured address, which no redirect may leave. */
  scope: string;
}

const Answer = z.union([
  z.object({
    text: z.string().check(z.maxLength(2 * LIMITS.pageBytes)),
    links: z.array(z.object({ url: z.string(), label: z.string() })).check(z.maxLength(LIMITS.linksRead)),
  }),
  z.object({ problem: z.string().check(z.maxLength(400)), isGone: z.optional(z.boolean()) }),
]);
export type Answer = z.infer<typeof Answer>;

export interface Page {
  url: string;
  text: string;
  /** Of the text, since markup often differs at every request. */
  sha256: string;
  links: Link[];
}

export async function fetchPage(around: Surroundings, url: URL, scope: URL, signal: AbortSignal): Promise<Page> {
  keepLoopbackDirect();
  const worker = around.compartment.startWorker("page-fetcher", { host: [hostAndPort(scope.href)] });
  const errand: Errand = { url: url.href, scope: scope.href };
  const given = await within(LIMITS.pageMs, worker.run(errand), signal).finally(() => worker.end(undefined));
  signal.throwIfAborted();
  const answer = Answer.parse(given ?? { problem: t("docs.tooSlow", { seconds: LIMITS.pageMs / 1000 }) });
  if ("problem" in answer) {
    if (answer.isGone) await noteRevision(around.project, url.href, "");
    throw failure("docs.cannotFetch", { url: url.href, reason: answer.problem });
  }
  const sha256 = await digestOf(answer.text);
  await noteRevision(around.project, url.href, sha256);
  return { url: url.href, sha256, ...answer };
}

/** The page at a configured address, and the few under it that it links to by the topic's words. */
export async function fetchDocs(
  around: Surroundings,
  scope: URL,
  topic: Topic,
  signal: AbortSignal,
): Promise<{ pages: Page[]; problems: string[] }> {
  const problems: string[] = [];
  const attempt = (url: URL): Promise<Page[]> =>
    fetchPage(around, url, scope, signal).then((page) => [page], (error) => {
      signal.throwIfAborted();
      problems.push(reasonOf(error));
      return [];
    });
  const [front] = await attempt(scope);
  if (!front) return { pages: [], problems };
  const ranked = front.links
    .map(({ url, label }) => ({ url, count: topic.countIn(`${label} ${url.slice(scope.href.length)}`) }))
    .filter(({ url, count }) => count > 0 && url !== front.url)
    .sort((a, b) => b.count - a.count);
  const chosen = [...new Set(ranked.map(({ url }) => url))].slice(0, LIMITS.linksFollowed)
    .flatMap((url) => addressOf(url) ?? []).filter((url) => isUnder(url, scope));
  return { pages: [front, ...(await Promise.all(chosen.map(attempt))).flat()], problems };
}

// The `page-fetcher` Worker: gets one page from one host, and turns it into text. It is never told the topic.
import { reasonOf } from "../../../base/failure.ts";
import { t } from "../../../base/language.ts";
import { oneLine } from "../../../base/text.ts";
import { serveJob } from "../../../base/worker_job.ts";
import { LIMITS } from "../rules.ts";
import { addressOf, isUnder } from "./address.ts";
import { type Link, readHtml } from "./html.ts";
import type { Answer, Errand } from "./pages.ts";

const TEXT_TYPE = /^(text\/|application\/(json|xml|[\w.-]+\+(json|xml))\b|$)/i;
const HEADERS = { accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, application/json;q=0.5" };

serveJob<Errand>(({ url, scope }) =>
  follow(new URL(url), new URL(scope)).catch((error): Answer => ({ problem: oneLine(reasonOf(error), 200) }))
);

async function follow(url: URL, scope: URL): Promise<Answer> {
  for (let redirects = 0; redirects <= LIMITS.redirects; redirects++) {
    const response = await fetch(url, { redirect: "manual", headers: HEADERS });
    if (response.status === 200) return await read(response, url, scope);
    await response.body?.cancel();
    const { status, headers } = response;
    const location = status >= 300 && status < 400 && headers.get("location");
    if (!location) return { problem: `HTTP ${status}`, isGone: status === 404 || status === 410 };
    const next = addressOf(location, url.href);
    if (!next || !isUnder(next, scope)) return { problem: t("docs.redirectedAway") };
    url = next;
  }
  return { problem: t("docs.manyRedirects", { limit: LIMITS.redirects }) };
}

async function read(response: Response, url: URL, scope: URL): Promise<Answer> {
  const type = response.headers.get("content-type") ?? "";
  if (!TEXT_TYPE.test(type)) return { problem: t("docs.notText") };
  const decoder = decoderFor(type);
  let [body, total] = ["", 0];
  for await (const bytes of response.body ?? []) {
    if ((total += bytes.length) > LIMITS.pageBytes) {
      return { problem: t("docs.tooLarge", { limit: LIMITS.pageBytes >> 20 }) };
    }
    body += decoder.decode(bytes, { stream: true });
  }
  body += decoder.decode();
  const { text, links } = /html/i.test(type) ? readHtml(body) : { text: body, links: markdownLinks(body) };
  if (!text.trim()) return { problem: t("docs.notText") };
  const near = links.flatMap(({ url: target, label }) => {
    const address = addressOf(target, url.href);
    return address && isUnder(address, scope) ? [{ url: address.href, label: oneLine(label, 200) }] : [];
  });
  return { text, links: near.slice(0, LIMITS.linksRead) };
}

function decoderFor(type: string): TextDecoder {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]);
  } catch {
    return new TextDecoder();
  }
}

function markdownLinks(text: string): Link[] {
  return [...text.matchAll(/\[([^[\]\n]{1,200})\]\(([^()\s]{1,512})\)/g)].map(([, label, url]) => ({
    url: url!,
    label: label!,
  }));
}

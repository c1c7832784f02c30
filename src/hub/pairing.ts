// The requests that anyone who reaches the port may make.
import type { IncomingMessage } from "node:http";
import { t } from "../base/language.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import type { AskStore } from "./requests.ts";
import { Applicant } from "./shapes.ts";

const MAX_BODY_BYTES = 65_536;
const POLL_SECONDS = 1;

type Answer = [status: number, body: object | string];

export function urlOf(request: IncomingMessage): URL | null {
  return URL.parse(request.url ?? "", "http://hub");
}

export async function answerPairing(request: IncomingMessage, scheme: string, askStore: AskStore): Promise<Answer> {
  const route = `${request.method} ${urlOf(request)?.pathname}`;
  if (route === "GET /machines") return [200, `${t("hub.page")}\n`];
  if (route === "POST /controller/pairings") return await start(request, scheme, askStore);
  const [, id] = /^GET \/controller\/pairings\/([\w-]+)$/.exec(route) ?? [];
  if (!id) return [404, { error: "not_found" }];
  const claim = await askStore("claim", id, String(request.headers["x-pairing-secret"] ?? ""));
  return claim ? [claim.status === "expired" ? 410 : 200, claim] : [404, { error: "pairing_not_found" }];
}

async function start(request: IncomingMessage, scheme: string, askStore: AskStore): Promise<Answer> {
  // Only a browser sends an origin, and a web page must not use up the codes of the address that it is viewed from.
  if (request.headers.origin) return [403, { error: "browser_refused" }];
  const body = await bodyOf(request);
  if (body === undefined) return [413, { error: "payload_too_large" }];
  const applicant = Applicant.safeParse(jsonOrUndefined(body)).data;
  if (!applicant) return [422, { error: "invalid_pairing" }];
  const offer = await askStore("startPairing", applicant, networkOf(request.socket.remoteAddress ?? ""));
  if (!offer) return [429, { error: "rate_limited" }];
  const verify_url = URL.parse("/machines", `${scheme}://${request.headers.host}`)?.href;
  return [201, { ...offer, verify_url, interval_seconds: POLL_SECONDS }];
}

/** Undefined for one that is too large. It is read to its end and not kept, so that the answer is not lost in a reset. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let [text, bytes] = ["", 0];
  for await (const chunk of request) {
    if ((bytes += chunk.length) <= MAX_BODY_BYTES) text += decoder.decode(chunk, { stream: true });
  }
  return bytes <= MAX_BODY_BYTES ? text : undefined;
}

/** What counts as one address. An IPv6 host has a whole /64 to pick from. */
export function networkOf(ip: string): string {
  if (ip.includes(".") || ip === "::1") return ip.replace(/^::ffff:/, "");
  const [head = [], tail = []] = ip.split("::").map((part) => part.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return `${groups.slice(0, 4).join(":")}::/64`;
}

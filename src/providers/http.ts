// One streamed request to a model, with bounded retries and deadlines.
import { Failure, failure, reasonOf } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { Secret } from "../base/secret.ts";
import { oneLine } from "../base/text.ts";
import { onAbort, sleep } from "../base/waiting.ts";
import type { Observer, ProviderChoice, Reply } from "./provider.ts";
import type { Usage } from "./usage.ts";

const ATTEMPTS = 5;
/** Each stall costs a whole idle deadline. */
const STALLS = 2;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 120_000;
/** A server that only ever sends pings is not idle, and must still be left. */
const WHOLE_REPLY_IDLES = 20;
const MAX_REPLY_BYTES = 64 << 20;
const MAX_ERROR_BYTES = 65_536;
const WAITING_NOTICE_MS = 10_000;

/** The same request may succeed later. */
export class Transient extends Error {
  constructor(message: string, readonly waitMs?: number) {
    super(message);
  }
}

class Stalled extends Transient {}

/** The request is too large, and stays so however often it is sent. */
export class Overflow extends Failure {}

/** The model takes no images. */
export class Blind extends Failure {}

export interface ReplyReader {
  /** Gives the reply as soon as it is complete. */
  push(chunk: Uint8Array): Reply | undefined;
  /** For a stream that is complete without its last line break or its closing mark. */
  end?(): Reply | undefined;
  readonly usageSoFar?: Usage;
}

export interface Exchange {
  choice: ProviderChoice;
  path: string;
  headers: Record<string, string>;
  body: object;
  secret?: Secret;
  newReader(): ReplyReader;
  /** The server's words in an error body, and the failure to report if no retry can help. */
  readError(status: number, body: string): { message: string; final?: Failure };
}

export function secretOf({ key }: ProviderChoice): Secret | undefined {
  return key ? new Secret(key) : undefined;
}

export function bearer(secret: Secret | undefined): Record<string, string> {
  return secret ? { authorization: `Bearer ${secret.reveal()}` } : {};
}

export async function exchange(request: Exchange, observer: Observer): Promise<Reply> {
  const { name: provider, url } = request.choice;
  const scrub = (text: string): string => request.secret?.scrub(text) ?? text;
  for (let attempt = 1, stalls = 0;; attempt++) {
    try {
      return await attemptOnce(request, observer);
    } catch (error) {
      observer.signal.throwIfAborted();
      if (error instanceof Failure) throw Object.assign(error, { message: scrub(error.message) });
      const reason = oneLine(scrub(reasonOf(error)), 500);
      if (attempt === ATTEMPTS || (error instanceof Stalled && ++stalls === STALLS)) {
        throw failure("provider.gaveUp", { provider, url, attempts: attempt, reason });
      }
      const backoff = FIRST_WAIT_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 4);
      const waitMs = Math.round((error instanceof Transient ? error.waitMs : undefined) ?? backoff);
      if (waitMs > LONGEST_WAIT_MS) {
        throw failure("provider.longWait", { provider, seconds: Math.ceil(waitMs / 1000), reason });
      }
      observer.onRetry({ attempt, of: ATTEMPTS - 1, reason, waitMs });
      await sleep(waitMs, observer.signal);
    }
  }
}

async function attemptOnce(request: Exchange, observer: Observer): Promise<Reply> {
  const { choice, path, headers, body } = request;
  const abort = new AbortController();
  using _stop = onAbort(observer.signal, () => abort.abort(observer.signal.reason));
  using watch = new SilenceWatch(choice.idleMs, abort, observer);

  const response = await fetch(choice.url + path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
    redirect: "manual", // Following one would carry the key and the conversation elsewhere.
    signal: abort.signal,
  });
  if (!response.ok) throw await refusalOf(request, response);

  const reader = request.newReader();
  const stream = response.body?.getReader();
  let firstChunk: Uint8Array | undefined;
  try {
    for (let received = 0, chunk; (chunk = (await stream?.read())?.value);) {
      watch.heard();
      firstChunk ??= chunk;
      if ((received += chunk.length) > MAX_REPLY_BYTES) {
        throw failure("provider.replyTooLarge", { limit: MAX_REPLY_BYTES });
      }
      const reply = reader.push(chunk);
      if (!reply) continue;
      void finishReading(stream!);
      return reply;
    }
    const reply = reader.end?.();
    if (reply) return reply;
    // A proxy's login page, or an error sent as a success.
    const isStream = !firstChunk || /event-stream|ndjson/.test(response.headers.get("content-type") ?? "");
    throw new Transient(
      isStream ? t("provider.cutShort") : t("provider.noStream", { start: new TextDecoder().decode(firstChunk) }),
    );
  } catch (error) {
    abort.abort(error);
    observer.onLost(reader.usageSoFar);
    throw abort.signal.reason;
  }
}

/** The connection is reused only once its body has been read to the end. */
async function finishReading(stream: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
  await stream.read().then(({ done }) => done ? undefined : stream.cancel()).catch(() => {});
}

async function refusalOf(request: Exchange, response: Response): Promise<Error> {
  const { status, headers } = response;
  const decoder = new TextDecoder();
  let body = "";
  for await (const chunk of response.body ?? []) {
    if ((body += decoder.decode(chunk, { stream: true })).length > MAX_ERROR_BYTES) break;
  }
  const { message, final } = request.readError(status, request.secret?.scrub(body) ?? body);
  if (final) return final;

  const requestId = headers.get("request-id");
  const reason = `HTTP ${status}: ${oneLine(message, 400)}${requestId ? ` (${requestId})` : ""}`;
  const hint = headers.get("x-should-retry");
  const mayPass = hint ? hint === "true" : [408, 409, 429].includes(status) || status >= 500;
  if (mayPass) return new Transient(reason, askedWait(headers));
  if (status === 404) return failure("provider.notFound", { url: request.choice.url + request.path, reason });
  return failure(status === 401 ? "provider.keyRefused" : "provider.refused", {
    provider: request.choice.name,
    reason,
  });
}

function askedWait(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const milliseconds = parseFloat(headers.get("retry-after-ms") ?? "");
  const seconds = /^\d{4}-/.test(after) ? NaN : parseFloat(after);
  const wait = [milliseconds, seconds * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** Aborts a request that has gone silent, and reports a long wait while it lasts. */
class SilenceWatch implements Disposable {
  readonly #timer: ReturnType<typeof setInterval>;
  #lastHeard = performance.now();

  constructor(idleMs: number, abort: AbortController, observer: Observer) {
    const started = performance.now();
    let notices = 0;
    const stall = (key: "provider.silent" | "provider.endless", ms: number): void =>
      abort.abort(new Stalled(t(key, { seconds: ms / 1000 })));
    this.#timer = setInterval(() => {
      const elapsed = performance.now() - started;
      if (performance.now() - this.#lastHeard >= idleMs) stall("provider.silent", idleMs);
      else if (elapsed >= idleMs * WHOLE_REPLY_IDLES) stall("provider.endless", idleMs * WHOLE_REPLY_IDLES);
      else if (elapsed >= (notices + 1) * WAITING_NOTICE_MS) observer.onWaiting(++notices * WAITING_NOTICE_MS / 1000);
    }, Math.min(idleMs / 4, 500));
  }

  heard(): void {
    this.#lastHeard = performance.now();
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}

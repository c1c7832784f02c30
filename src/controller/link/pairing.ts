// Pairing over HTTP: ask for a code, then poll until the owner has approved it.
import { once } from "node:events";
import http from "node:http";
import * as z from "zod/mini";
import { type Failure, failure, reasonOf } from "../../base/failure.ts";
import { isRecord, jsonOrUndefined } from "../../base/shape.ts";
import { oneLine } from "../../base/text.ts";
import { sleep } from "../../base/waiting.ts";
import type { Monitor } from "../../base/worker_job.ts";
import { Approval, type PairJob, Printable } from "../link_messages.ts";
import type { Server } from "../server.ts";
import { ANSWER_MS, dial } from "./dial.ts";

const MAX_ANSWER_CHARACTERS = 65_536;
/** Servers let a code live for ten minutes. This ends the wait on one that never says so. */
const LONGEST_WAIT_MS = 30 * 60_000;
const MOST_FAILED_POLLS = 5;

const Started = z.object({
  pairing_id: Printable,
  code: z.string().check(z.minLength(1)),
  poll_secret: Printable,
  verify_url: z.catch(z.optional(z.url({ protocol: /^https?$/ })), undefined),
  interval_seconds: z.catch(z.number().check(z.nonnegative()), 3),
});

interface Answer {
  status: number;
  body: Record<string, unknown>;
}

export async function requestPairing({ server, application }: PairJob, monitor: Monitor): Promise<Approval> {
  const answer = await exchange(server, "", { "content-type": "application/json" }, JSON.stringify(application));
  if (answer.status === 404) throw failure("pair.disabled", { endpoint: server.endpoint });
  if (!isSuccess(answer)) throw refusal(answer);
  const started = Started.safeParse(answer.body).data;
  if (!started) throw failure("pair.invalidAnswer", { endpoint: server.endpoint });
  await monitor.ask("code", { code: started.code, url: started.verify_url ?? `${server.endpoint}/machines` });

  const path = `/${encodeURIComponent(started.pairing_id)}`;
  const intervalMs = Math.min(Math.max(started.interval_seconds * 1000, 100), 60_000);
  let failedPolls = 0;
  for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; await sleep(intervalMs)) {
    const polled = await exchange(server, path, { "x-pairing-secret": started.poll_secret }).catch((error) => {
      if (++failedPolls === MOST_FAILED_POLLS) throw error;
    });
    if (!polled) continue;
    failedPolls = 0;
    const approval = approvalIn(polled);
    if (approval) return approval;
  }
  throw failure("pair.expired");
}

/** Undefined while there is reason to ask again. */
function approvalIn(answer: Answer): Approval | undefined {
  const { status, body } = answer;
  if (status === 410 || body.status === "expired") throw failure("pair.expired");
  if (status === 429 || (isSuccess(answer) && body.status === "pending")) return undefined;
  if (!isSuccess(answer) && status !== 404) throw refusal(answer);
  const approval = isSuccess(answer) && Approval.safeParse(body).data;
  if (!approval) throw failure("pair.notFound");
  return approval;
}

function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

function refusal({ status, body: { error } }: Answer): Failure {
  return failure("pair.refused", { reason: typeof error === "string" ? oneLine(error, 200) : `http_${status}` });
}

/** A redirect is an answer like any other, and is not followed. */
async function exchange(server: Server, path: string, headers: Record<string, string>, body?: string): Promise<Answer> {
  const url = new URL(`${server.endpoint}/controller/pairings${path}`);
  try {
    const socket = await dial(server);
    const timer = setTimeout(() => socket.destroy(failure("link.noAnswer")), ANSWER_MS);
    try {
      const request = http.request({
        createConnection: () => socket,
        method: body ? "POST" : "GET",
        path: url.pathname,
        headers: { host: url.host, accept: "application/json", ...headers },
      });
      const [response] = await once(request.end(body), "response") as [http.IncomingMessage];
      request.on("error", (error) => response.destroy(error));
      let text = "";
      for await (const piece of response.setEncoding("utf8")) {
        if ((text += piece).length > MAX_ANSWER_CHARACTERS) throw failure("link.tooLong");
      }
      const value = jsonOrUndefined(text);
      return { status: response.statusCode!, body: isRecord(value) ? value : {} };
    } finally {
      clearTimeout(timer);
      socket.destroy();
    }
  } catch (error) {
    throw failure("pair.unreachable", { endpoint: server.endpoint, reason: oneLine(reasonOf(error), 200) });
  }
}

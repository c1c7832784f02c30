// Keeps one connection to the chat socket, for ever. The newest connection evicts the last, so none is made as a test.
import { MAX_CHAT_LINE } from "../../base/chat_protocol.ts";
import { reasonOf } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { JsonChannel } from "../../base/json_channel.ts";
import { t } from "../../base/language.ts";
import { sleep } from "../../base/waiting.ts";
import { Incoming } from "./incoming.ts";

const RETRY_MS = { first: 100, longest: 5000 };
/** The first eviction may be someone's test of the socket. The wait has no ceiling, so two runtimes come to rest. */
const EVICTED = { firstMs: 500, growth: 20, forgottenAfterMs: 600_000 };
const LOOK_MS = 200;
const WELCOME_MS = 5000;

/** A line for whoever started `serve`. */
export type Report = (text: string, style: "dim" | "yellow") => void;

export interface Caller {
  report: Report;
  /** Rejects when another `serve` has this socket. */
  claim(): Promise<unknown>;
  opened(channel: JsonChannel, isNewDesktop: boolean): void;
  heard(message: Incoming): void;
  closed(): void;
}

export async function keepDialling(path: string, caller: Caller): Promise<never> {
  let last: string | undefined;
  let losses = 0;
  for (;;) {
    const connection = await dial(path, caller);
    const identity = identityOf(path);
    const since = Date.now();
    await converse(path, connection, identity !== last, caller);
    if (identity !== last || Date.now() - since > EVICTED.forgottenAfterMs) losses = 0;
    last = identity;
    const ms = EVICTED.firstMs * EVICTED.growth ** losses++;
    if (losses === 1 || identityOf(path) !== identity) caller.report(t("serve.lost"), "yellow");
    else caller.report(t("serve.evicted", { seconds: ms / 1000 }), "yellow");
    await untilReplaced(path, identity, ms);
  }
}

/** A desktop makes its socket anew each time that it starts. */
function identityOf(path: string): string | undefined {
  const info = infoOf(path);
  return info && `${info.ino} ${info.mtime?.getTime()}`;
}

async function untilReplaced(path: string, identity: string | undefined, ms: number): Promise<void> {
  const deadline = Date.now() + ms;
  do await sleep(Math.min(LOOK_MS, ms)); while (Date.now() < deadline && identityOf(path) === identity);
}

async function dial(path: string, caller: Caller): Promise<Deno.Conn> {
  let told: string | undefined;
  for (let ms = RETRY_MS.first;; ms = Math.min(2 * ms, RETRY_MS.longest)) {
    const identity = identityOf(path);
    await caller.claim();
    try {
      // A socket that appeared only now has not been claimed.
      if (identityOf(path) === identity) return await Deno.connect({ transport: "unix", path });
    } catch (error) {
      const isRefused = error instanceof Deno.errors.PermissionDenied;
      const key = isRefused ? "serve.refused" : "serve.waiting";
      if (told !== key) caller.report(t(key, { socket: path, reason: reasonOf(error) }), "yellow");
      told = key;
    }
    await untilReplaced(path, identity, ms);
  }
}

async function converse(path: string, connection: Deno.Conn, isNewDesktop: boolean, caller: Caller): Promise<void> {
  const channel = new JsonChannel(connection, 2 * MAX_CHAT_LINE);
  const silence = setTimeout(() => caller.report(t("serve.noWelcome", { socket: path }), "yellow"), WELCOME_MS);
  caller.opened(channel, isNewDesktop);
  await channel.receive((value) => {
    const { data: message } = Incoming.safeParse(value);
    if (message?.t === "welcome") {
      clearTimeout(silence);
      caller.report(t("serve.linked", { socket: path }), "dim");
    }
    if (message) caller.heard(message);
  }).catch((error) => caller.report(reasonOf(error), "yellow"));
  clearTimeout(silence);
  caller.closed();
}

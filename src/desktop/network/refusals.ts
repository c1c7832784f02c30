// Why a connection was not made, and how a client is told.
import { t } from "../../base/language.ts";

const LIST_IT = "desktop.network.allow in config.json";

/** Many clients show only the status line, so it says what to do as well. It is ASCII, and so not translated. */
const STATUSES = {
  offline: [403, "Warrant's desktop was started with --offline"],
  private: [403, "Not a public address; the owner can name it under desktop.network.allowPrivate in config.json"],
  panel: [403, "Warrant's panel is never reachable from the desktop"],
  unlisted: [403, `Only listed hosts are allowed; the owner can add this one to ${LIST_IT}`],
  unattended: [
    403,
    `A folder is shared and nobody is there to approve this host; run 'warrant desktop join' or add it to ${LIST_IT}`,
  ],
  declined: [403, `A folder is shared and the person did not approve this host; the owner can add it to ${LIST_IT}`],
  flooded: [403, `A folder is shared and too many hosts need approval; try later or add this one to ${LIST_IT}`],
  config: [403, "Warrant's config.json cannot be used; 'warrant doctor' says why"],
  malformed: [400, "Send CONNECT HOST:PORT or a request for a whole http:// address"],
  unresolved: [502, "The name could not be resolved"],
  unreachable: [502, "The host did not answer"],
  broken: [502, "Warrant's proxy is not working; restart the desktop"],
} as const;

export type Reason = keyof typeof STATUSES;
export const REASONS = Object.keys(STATUSES) as Reason[];

export class Refusal extends Error {
  constructor(readonly reason: Reason) {
    super(reason);
  }
}

export function adviceFor(reason: Reason): string {
  return t(`network.refusal.${reason}`);
}

/** A whole response, after which the connection is to be closed. */
export function responseFor(reason: Reason): Uint8Array {
  const head = `HTTP/1.1 ${STATUSES[reason].join(" ")}\r\ncontent-type: text/plain; charset=utf-8\r\nconnection: close`;
  const encoder = new TextEncoder();
  const body = `${adviceFor(reason)}\n`;
  return encoder.encode(`${head}\r\ncontent-length: ${encoder.encode(body).length}\r\n\r\n${body}`);
}

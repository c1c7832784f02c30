// The servers in the config's `mcpServers`, beside the desktop.
import { reasonOf } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { t } from "../base/language.ts";
import { Secret } from "../base/secret.ts";
import { SocketTransport } from "../base/socket_transport.ts";
import { oneLine } from "../base/text.ts";
import { MAX_INCOMING_LINE, Session } from "./session.ts";

/** `npx` may have to fetch a server before it can answer. */
const GREETING_MS = 60_000;

/** The monitor joins a program's stdio to a socket. */
export type ServerAddress = { name: string } & ({ socket: string } | { url: string; headers: Record<string, string> });

export interface OtherServer {
  name: string;
  session: Session;
}

/** A server that does not answer is reported and left out, and the run goes on without its tools. */
export async function openOtherServers(
  addresses: ServerAddress[],
  signal: AbortSignal,
  report: (problem: string) => void,
): Promise<OtherServer[]> {
  const opened = await Promise.all(addresses.map(async (address) => {
    try {
      return [{ name: address.name, session: await open(address, signal) }];
    } catch (error) {
      const secrets = "headers" in address
        ? Object.values(address.headers).map((value) => new Secret(value.split(" ").at(-1)!))
        : [];
      const reason = secrets.reduce((text, secret) => secret.scrub(text), reasonOf(error));
      report(t("servers.leftOut", { name: address.name, reason: oneLine(reason, 300) }));
      return [];
    }
  }));
  return opened.flat();
}

async function open(address: ServerAddress, signal: AbortSignal): Promise<Session> {
  if ("socket" in address) {
    const socket = await Deno.connect({ transport: "unix", path: address.socket });
    return await Session.over(
      new SocketTransport(new JsonChannel(socket, MAX_INCOMING_LINE)),
      undefined,
      signal,
      GREETING_MS,
    );
  }
  const { httpTransport } = await import("./http_transport.ts");
  return await Session.over(httpTransport(address.url, address.headers, MAX_INCOMING_LINE), undefined, signal);
}

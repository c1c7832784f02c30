import { EXIT, failure, reasonOf } from "../base/failure.ts";
import { isLoopback } from "../base/url.ts";

export interface ListenAddress {
  ip: string;
  port: number;
  /** What to tell a machine to dial. */
  host: string;
  isLoopback: boolean;
  isEveryInterface: boolean;
}

export function bracketed(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

export function listenAddress(text: string): ListenAddress {
  const [, ipv6, other, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text) ?? [];
  const given = ipv6 ?? other;
  if (!given || Number(port) > 65_535) throw failure("hub.badAddress", { text }, EXIT.usage);
  const ip = localIp(given, text);
  const isEveryInterface = ip === "0.0.0.0" || ip === "::";
  const isLocal = isLoopback(new URL(`http://${bracketed(ip)}`));
  // A controller takes plain http only from a host that is plainly loopback, whatever its name resolves to.
  const host = isEveryInterface ? Deno.hostname() : isLocal ? ip : given;
  return { ip, port: Number(port), host, isLoopback: isLocal, isEveryInterface };
}

/** The listener may not look names up. Binding resolves one as the system does, and shows that it is ours. */
function localIp(hostname: string, address: string): string {
  try {
    using listener = Deno.listen({ hostname: hostname === "localhost" ? "127.0.0.1" : hostname, port: 0 });
    return listener.addr.hostname;
  } catch (error) {
    throw failure("hub.cannotListen", { address, reason: reasonOf(error) });
  }
}

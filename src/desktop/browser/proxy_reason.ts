// Chromium does not say why a tunnel was refused, so the proxy is asked again. It remembers a person's no.
import { oneLine } from "../../base/text.ts";
import { PROXY_ADDRESS } from "../network/environment.ts";
import type { Programs } from "../programs.ts";

export const TUNNEL_FAILED = "net::ERR_TUNNEL_CONNECTION_FAILED";

const ASK = `exec 3<> "/dev/tcp/$1/$2" && printf 'CONNECT %s HTTP/1.1\\r\\nHost: %s\\r\\n\\r\\n' "$3" "$3" >&3 &&
  read -r -t 3 _ status <&3 && printf %s "$status"`;

export async function proxyReason(programs: Programs, url: string, signal: AbortSignal): Promise<string> {
  const { hostname, port } = URL.parse(url) ?? {};
  const args = [PROXY_ADDRESS.hostname, String(PROXY_ADDRESS.port), `${hostname}:${port || 443}`];
  const status = await programs.output(ASK, { args, signal, keep: 1000 }).catch(() => "");
  return /^[45]/.test(status) ? `The proxy says: ${oneLine(status, 400)}.` : "The proxy could not reach the host.";
}

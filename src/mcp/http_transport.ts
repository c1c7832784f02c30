// In a file of its own, so that it is loaded only for a server that needs it.
// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";

export function httpTransport(url: string, headers: Record<string, string>): Transport {
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
}

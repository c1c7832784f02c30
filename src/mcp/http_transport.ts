// In a file of its own, so that it is loaded only for a server that needs it.
// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import { limited } from "../base/limited.ts";

export function httpTransport(url: string, headers: Record<string, string>, maxBytes: number): Transport {
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    fetch: async (address, init) => limited(await fetch(address, init), maxBytes),
  });
}

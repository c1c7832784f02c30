import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { Machines } from "../base/machine_protocol.ts";

/** Serves machine_list, machine_probe, machine_run and machine_delegate to one MCP client, until it leaves. */
export function serveMachines(_transport: Transport, _machines: Machines): Promise<void> {
  throw new Error("SKELETON");
}

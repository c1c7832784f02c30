import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import type { Machines } from "../base/machine_protocol.ts";
import { MACHINE_TOOLS } from "./machine_tools.ts";
import { bind, serveTools } from "./tool_server.ts";

/**
 * Serves machine_list, machine_probe, machine_run and machine_delegate to one MCP client, until it leaves. Its jobs
 * go on after that: a job's signal aborts only when the client cancels the call.
 */
export function serveMachines(transport: Transport, machines: Machines): Promise<void> {
  return serveTools(transport, bind(MACHINE_TOOLS, machines));
}

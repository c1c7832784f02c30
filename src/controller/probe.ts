import type { Compartment } from "../base/compartment.ts";
import type { AcpAgent, ProbeReport } from "../base/machine_protocol.ts";

export function probeMachine(roots: string[], agents: AcpAgent[], _compartment: Compartment): Promise<ProbeReport> {
  return Promise.resolve({ roots, acp_agents: agents } as ProbeReport); // SKELETON
}

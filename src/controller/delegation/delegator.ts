import type { Compartment } from "../../base/compartment.ts";
import type { AcpAgent, AgentExit, AgentRequest, Job, Refusal } from "../../base/machine_protocol.ts";
import type { Guard } from "../../guard/guard.ts";
import type { ControllerSettings } from "../settings.ts";

export class Delegator { // SKELETON
  constructor(_home: string, _settings: ControllerSettings, _compartment: Compartment, _guard: Guard) {}
  inventory(): Promise<AcpAgent[]> {
    return Promise.resolve([]);
  }
  delegate(_request: AgentRequest, _job: Job): Promise<AgentExit | Refusal> {
    throw new Error("SKELETON");
  }
}

// What the machine-server Worker and its monitor say to each other.
import type { AgentExit, MachineListing, ProbeReport, Refusal, RunExit } from "../base/machine_protocol.ts";

export interface LocalServerJob {
  /** Where the one client connects. Without it, the client is on stdio. */
  socket?: string;
  /** Absent when the owner allowed nothing. */
  machine?: MachineListing;
  servesLedger?: boolean;
}

/** The answer to `next`: a job's new output and, once there is no more, how it ended. */
export interface JobNews {
  text: string;
  ending?: ProbeReport | RunExit | AgentExit | Refusal;
}

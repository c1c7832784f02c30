// What a controller and a server say to each other. The names on the wire are those of the Sarah controller.

export const TIERS = ["probe", "curated", "shell"] as const;
/** What `--allow` takes besides a tier. */
export const REGISTRY_AGENTS = "registry-agents";
export type Tier = typeof TIERS[number];

/** A server drops a payload that is larger than this as JSON. */
export const MAX_PAYLOAD_BYTES = 65_536;

export interface RunRequest {
  argv: string[];
  cwd?: string;
  timeout_ms?: number;
}

export interface AgentRequest {
  agent_id: string;
  prompt: string;
  cwd?: string;
  timeout_ms?: number;
  resume_session_id?: string;
  session_id?: string;
  inference_grant?: string;
  inference_url?: string;
}

export interface Refusal {
  reason: string;
  detail: string;
}

export interface RunExit {
  exit_code: number;
  status: "completed" | "timeout" | "cancelled";
  timed_out: boolean;
  truncated: boolean;
  duration_ms: number;
}

/** A text that is not known is empty. */
export interface AgentExit {
  status: "completed" | "refused" | "cancelled" | "timeout" | "unavailable" | "failed";
  stop_reason: string;
  session_id: string;
  output: string;
  truncated: boolean;
  duration_ms: number;
  detail: string;
  agent_id: string;
  model: string;
  reasoning_effort: string;
  mode: string;
}

export function isRefusal(ending: object): ending is Refusal {
  return "reason" in ending;
}

/** One request while it is worked on. */
export interface Job {
  id: string;
  /** Aborts when the request is cancelled. */
  signal: AbortSignal;
  /** Output, already masked. */
  onOutput(text: string): void;
  onSession?(sessionId: string): void;
}

export interface FoundProgram {
  name: string;
  present: boolean;
  path: string;
  version: string;
}

export interface AcpAgent {
  id: string;
  source: "config" | "pinned" | "registry";
  version: string | null;
  auth_ready: boolean | null;
  model: string | null;
  reasoning_effort: string | null;
  mode: string | null;
}

export interface ProbeReport {
  schema: string;
  platform: string;
  release: string;
  architecture: string;
  hostname: string;
  shell: string;
  cpu_count: number;
  total_memory_bytes: number;
  uptime_seconds: number;
  roots: string[];
  coding_agents: FoundProgram[];
  toolchains: FoundProgram[];
  acp_agents: AcpAgent[];
}

/** What can be asked of a machine, whether it is this one or a paired one. */
export interface Machine {
  probe(job: Job): Promise<ProbeReport | Refusal>;
  run(request: RunRequest, job: Job): Promise<RunExit | Refusal>;
  delegate(request: AgentRequest, job: Job): Promise<AgentExit | Refusal>;
}

export interface MachineListing {
  id: string;
  name: string;
  platform: string;
  tier: string;
  roots: string[];
  online: boolean;
}

/** The machines behind one MCP server. */
export interface Machines {
  list(): Promise<MachineListing[]>;
  /** `isRepeat` says that the job was asked for before a connection dropped: it is followed again, never run again. */
  reach(id: string, isRepeat: boolean): Machine;
}

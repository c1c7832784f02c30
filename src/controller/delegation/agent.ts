import { variable } from "../../base/home.ts";
import type { AcpAgent } from "../../base/machine_protocol.ts";
import { findProgram, searchPath } from "../../guard/programs.ts";
import type { Turn } from "./messages.ts";

/** An entry of the catalogue. */
export interface Agent {
  listing: Pick<AcpAgent, "id" | "source"> & Partial<AcpAgent>;
  argv: string[];
  /** The names of the owner's variables that it gets. */
  variables?: string[];
  env?: Record<string, string>;
  setUp?: Turn["setUp"];
  /** Goes before every prompt. */
  preface?: string;
  /** Fetches what `argv` needs. */
  prepare?(signal: AbortSignal): Promise<void>;
}

export function isOnPath(name: string): boolean {
  return Boolean(findProgram(name, "/", searchPath(variable("PATH") ?? "", [])));
}

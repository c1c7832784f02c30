import { infoOf } from "../../base/files.ts";
import { variable } from "../../base/home.ts";
import type { AcpAgent } from "../../base/machine_protocol.ts";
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
  return (variable("PATH") ?? "").split(":").some((folder) =>
    folder.startsWith("/") && infoOf(`${folder}/${name}`)?.isFile
  );
}

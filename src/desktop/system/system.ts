// The parts of the server that the system's tools share.
import type { Monitor } from "../../base/worker_job.ts";
import { type Found, usePrograms } from "../needs.ts";

/** Before the desktop opens. */
export async function openSystem(monitor: Monitor): Promise<void> {
  usePrograms(await monitor.ask("programs") as Found);
}

/** While the steward still runs. */
export async function closeSystem(): Promise<void> {}

// The parts of the server that the system's tools share. A server has one desktop, so there is one of each.
import type { Monitor } from "../../base/worker_job.ts";
import { type Found, usePrograms } from "../needs.ts";
import { Jobs } from "./jobs.ts";
import { Recorder } from "./recorder.ts";
import type { SnapshotRequest } from "./snapshot_messages.ts";

/** Less than the monitor waits for a server that is stopping. */
const FINISH_MS = 1500;

export const jobs: Jobs = new Jobs();
export const recorder: Recorder = new Recorder();
let keeper: Monitor;

/** Before the desktop opens. */
export async function openSystem(monitor: Monitor): Promise<void> {
  keeper = monitor;
  usePrograms(await monitor.ask("programs") as Found);
}

/** While the steward still runs. */
export function closeSystem(): Promise<void> {
  return recorder.finish(FINISH_MS);
}

/** Snapshots are out of the server's reach too. */
export function askAboutSnapshots(request: SnapshotRequest): Promise<object> {
  return keeper.ask("snapshots", request) as Promise<object>;
}

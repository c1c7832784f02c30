// The monitor's share of the system's tools.
import type { Compartment } from "../../base/compartment.ts";
import type { RequestTable } from "../../base/monitored_worker.ts";
import { findPrograms } from "./installed.ts";
import { SnapshotRequest } from "./snapshot_messages.ts";
import { Snapshots } from "./snapshots.ts";

export function systemRequests(compartment: Compartment, home: string): RequestTable {
  // Whatever the server asks for, it asks as the agent.
  const snapshots = new Snapshots(compartment.program("bwrap"), home, "agent");
  return {
    programs: findPrograms,
    async snapshots(payload): Promise<object> {
      const request = SnapshotRequest.parse(payload);
      switch (request.op) {
        case "list":
          return { snapshots: snapshots.list() };
        case "create":
          return await snapshots.create(request.name, request.note);
        case "restore":
          return { restored: request.name, previous_state: await snapshots.restore(request.name) };
        case "delete":
          await snapshots.delete(request.name);
          return { deleted: request.name };
      }
    },
  };
}

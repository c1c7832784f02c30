import type { Compartment } from "../base/compartment.ts";
import type { Project } from "./project.ts";

/** What every part of the ledger works with. */
export interface Surroundings {
  project: Project;
  compartment: Pick<Compartment, "program" | "startWorker">;
}

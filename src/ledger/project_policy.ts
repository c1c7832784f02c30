// SKELETON (checks). The project's own checks.
import type { Criterion } from "./criterion.ts";
import type { Project } from "./project.ts";

export interface ProjectPolicy {
  checks: Criterion[];
  /** Gives every check the network. */
  network?: boolean;
}

/** The copy that the operator approved. Throws when it is damaged. */
export function pinnedPolicy(_project: Project): ProjectPolicy | undefined {
  return undefined;
}

/** `.warrant/policy.json` as it stands, which an agent can write. Throws, naming the cause, when it is broken. */
export function policyInProject(_project: Project): ProjectPolicy | undefined {
  return undefined;
}

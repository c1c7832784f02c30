import type { Compartment } from "../../base/compartment.ts";
import type { Confirm } from "../../guard/guard.ts";

/** For `pair`: asks whether to fetch the pinned adapter, unless it is there. */
export function offerPinnedAdapter(_home: string, _compartment: Compartment, _confirm: Confirm): Promise<void> {
  return Promise.resolve(); // SKELETON
}

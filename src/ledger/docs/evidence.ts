// SKELETON (docs). Docs and pages as evidence.
import type { Observation } from "../events.ts";
import type { Surroundings } from "../surroundings.ts";

/** `id` is that of a result of the docs tool. The source is `installed_source` or `versioned_docs`. Throws with the cause. */
export function observeDocs(_around: Surroundings, _id: string): Promise<Observation> {
  throw new Error("not built");
}

/** Fetches it now, if its address is configured. The source is `page`. Throws with the cause. */
export function observePage(_around: Surroundings, _url: string, _signal: AbortSignal): Promise<Observation> {
  throw new Error("not built");
}

/** For an observation of either function above. It uses no network and no Worker. */
export function isDocumentCurrent(_around: Surroundings, _observation: Observation): Promise<boolean> {
  return Promise.resolve(false);
}

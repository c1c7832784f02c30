// All that the listener may ask of its monitor. Approving and revoking are not among them.
import * as z from "zod/mini";
import type { RequestTable } from "../base/monitored_worker.ts";
import { Applicant, Scope } from "./shapes.ts";
import type { HubStore } from "./store.ts";

const Word = z.string().check(z.maxLength(16_384));
const PARAMETERS = {
  startPairing: z.tuple([Applicant, Word]),
  claim: z.tuple([Word, Word]),
  machineWith: z.tuple([Word]),
  machinesIfChanged: z.tuple([]),
  markOnline: z.tuple([Word, Scope]),
  markOffline: z.tuple([Word]),
  keepSession: z.tuple([Word, Word, Word]),
  sessionOf: z.tuple([Word, Word]),
} satisfies { [Name in keyof HubStore]?: z.ZodMiniType };

/** Calls a method of the store from the listener. */
export type AskStore = <Name extends keyof typeof PARAMETERS>(
  name: Name,
  ...parameters: Parameters<HubStore[Name]>
) => Promise<Awaited<ReturnType<HubStore[Name]>>>;

export function storeRequests(store: HubStore): RequestTable {
  return Object.fromEntries(
    Object.entries(PARAMETERS).map(([name, shape]) => [
      name,
      (payload: unknown) => Reflect.apply(store[name as keyof typeof PARAMETERS], store, shape.parse(payload)),
    ]),
  );
}

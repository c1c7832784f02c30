// A project's ledger as a store of the trail.
import type { Store } from "../trail/store.ts";
import type { Assessment } from "./events.ts";
import type { Project } from "./project.ts";

export interface Listing extends Pick<Assessment, "root" | "summary" | "task_kind"> {
  startedAt: string;
  isClosed: boolean;
}

/** The home's key signs every ledger, so that CI needs one public key for a machine. */
export function ledgerStore({ home, folder }: Pick<Project, "home" | "folder">): Store<Listing> {
  return {
    home: folder,
    keyHome: home,
    name: "ledger",
    summarize(listing, { kind, at, data }): Listing {
      if (listing) return { ...listing, isClosed: kind === "signoff" || (kind === "risk_used" && listing.isClosed) };
      const { root, summary, task_kind } = data as Assessment;
      return { root, summary, task_kind, startedAt: at, isClosed: false };
    },
  };
}

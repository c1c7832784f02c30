// The journal as a store of the trail. One of its runs is a page: the requests that one process began in a short time.
import type { Store } from "../trail/store.ts";

/** A page takes no request after this long or this many, so the newest requests are always on the last few pages. */
export const PAGE_MS = 600_000;
export const PAGE_REQUESTS = 128;

export interface Request {
  requestId: string;
  argv: string[];
  cwd: string;
  /** For a delegation, its prompt. */
  detail?: string;
}

export type NoteKind = "permission" | "attach" | "cancel" | "session";

/** `request` is the `seq` of the event that began it. */
export type JournalEvent =
  | { kind: "request"; data: Request }
  | { kind: NoteKind; data: { request: number; detail: string } }
  | { kind: "end"; data: { request: number; outcome: string; detail: string } };

/** When a page's first and last request began. */
export interface Page {
  first: string;
  last: string;
}

export function journalFolder(home: string): string {
  return `${home}/journal`;
}

export function journalStore(home: string): Store<Page> {
  return {
    home: journalFolder(home),
    name: "journal",
    summarize: (page, { kind, at }) => ({ first: page?.first ?? at, last: kind === "request" ? at : page!.last }),
  };
}

// What is known of one tab from its events.
import { oneLine } from "../../base/text.ts";
import { ToolError } from "../tool.ts";
import { quoted } from "../words.ts";

/** A dialog opened or the tab closed. After a click that is news, and before it a failure. */
export class Interrupted extends ToolError {}

export interface Dialog {
  type: string;
  message: string;
  defaultPrompt?: string;
}

/** The file input that asked for files. */
export interface Chooser {
  session: string;
  node: number;
  takesMany: boolean;
}

/** What the page did during one action. */
export class Activity {
  readonly requests = new Set<string>();
  navigations = 0;
  windowsOpened = 0;
  chooser?: Chooser;
  /** Of the tab's own document. */
  request?: { id: string; url: string; status?: string; failure?: string };
}

export class Tab {
  /** Of its frames that run in other processes. */
  readonly frameSessions = new Set<string>();
  readonly visits = new Set<AbortController>();
  loading?: "document" | "resources";
  activity?: Activity;
  dialog?: Dialog;
  /** Its lines of text before the last action, which a dialog may have broken off. */
  lastShown?: Set<string>;
  hasCrashed = false;
  isClosed = false;

  /** `target` is also the id of its top frame. */
  constructor(readonly id: string, readonly target: string, readonly session: string) {}

  get sessions(): string[] {
    return [this.session, ...this.frameSessions];
  }

  /** Why its page cannot be asked anything now. */
  get obstacle(): ToolError | undefined {
    if (this.isClosed) return new Interrupted("The tab was closed. browser_open shows another.");
    if (this.hasCrashed) return new ToolError("The tab has crashed. browser_goto or browser_open replaces it.");
    return this.dialog && new Interrupted(describeDialog(this.dialog));
  }

  /** Ends the calls that wait for its page, if they would wait in vain. */
  checkVisits(): void {
    const { obstacle } = this;
    if (obstacle) this.visits.forEach((visit) => visit.abort(obstacle));
  }
}

export function describeDialog({ type, message }: Dialog): string {
  const words = type === "beforeunload" ? "Leave this page? Changes may be lost." : message;
  return `A dialog is open (${oneLine(type, 20)}): ${quoted(words, 1000)}. Answer it with browser_dialog.`;
}

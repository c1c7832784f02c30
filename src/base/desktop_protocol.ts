// The names that a desktop and its clients share.
import { failure } from "./failure.ts";
import { t } from "./language.ts";

export const KEYS = {
  requiresControl: "sentineldesk/requiresControl",
  visibility: "sentineldesk/visibility",
  timeoutMs: "sentineldesk/timeoutMs",
  denial: "sentineldesk/denial",
  taskId: "sentineldesk/taskId",
  goal: "sentineldesk/goal",
  connectionId: "sentineldesk/connectionId",
  catalogue: "sentineldesk/catalogue",
  /** In the built-in desktop's `initialize` result: its `DesktopSettings`. */
  settings: "warrant/desktop",
} as const;

export const EVENT_METHOD = "notifications/sentineldesk/event";
export const POLICY_METHOD = "sentineldesk/policy";

/** What the built-in desktop was started with. Folders are real paths, sorted. */
export interface DesktopSettings {
  roots: string[];
  reads: string[];
  offline: boolean;
}

export function sharesFolders({ roots, reads }: DesktopSettings): boolean {
  return roots.length + reads.length > 0;
}

/** The flags that ask for `settings`. */
export function settingsFlags({ roots, reads, offline }: DesktopSettings): string[] {
  return [
    ...roots.map((path) => `--root=${path}`),
    ...reads.map((path) => `--read=${path}`),
    ...offline ? ["--offline"] : [],
  ];
}

export function settingsPhrase(settings: DesktopSettings): string {
  return settingsFlags(settings).join(" ") || t("desktop.noFlags");
}

/** A run must get neither more nor less of the user's files than it asked for. */
export function checkSameSettings(wanted: DesktopSettings, running: DesktopSettings): void {
  if (settingsFlags(wanted).join("\0") === settingsFlags(running).join("\0")) return;
  throw failure("desktop.differs", { asked: settingsPhrase(wanted), actual: settingsPhrase(running) });
}

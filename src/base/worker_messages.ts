import type { Texts } from "./language.ts";

/** A Failure as it crosses between threads. */
export interface FailureData {
  message: string;
  exit: number;
}

export type ToWorker =
  | { kind: "job"; job: unknown; texts?: Texts; mustReportLoaded: boolean }
  | { kind: "stop" }
  | { kind: "answer"; id: number; value?: unknown; failure?: FailureData };

export type ToMonitor =
  | { kind: "request"; name: string; payload: unknown; id?: number }
  | { kind: "done"; value?: unknown; failure?: FailureData };

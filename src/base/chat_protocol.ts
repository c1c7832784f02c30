// The chat link between a desktop and a runtime. Fields and messages marked "ours" are Warrant's own.
import type { Meter, ProvenClaim } from "./dialogue.ts";

export const CHAT_SOCKET_NAME = "sentineldesk-agent.sock";
export const MAX_CHAT_LINE = 4 << 20;
/** In `welcome.features`. Only a desktop that names it is sent `stream`, `image` and images' digests. */
export const RICH_CHAT = "warrant";
/** The `mode` of a runtime whose runs do not use the desktop, so that taking the controls does not stop them. */
export const NO_DESKTOP_MODE = "no-desktop";

/** Ours: how a step ended. */
export interface StepOutcome {
  denial?: string;
  ms?: number;
  images?: string[];
}

/** Ours: how a run in a transcript ended. */
export interface ChatEnding {
  outcome: string;
  reason?: string;
  run?: number;
  cost?: string;
  counts?: { turns: number; calls: number; input: number; output: number };
}

export type ToRuntime =
  | { t: "welcome"; protocol: number; features?: string[] }
  | { t: "say"; chat: string; text: string }
  | { t: "cancel"; chat?: string }
  /** Kinds: model (`provider/id`), compact, memory, language, resume. */
  | { t: "command"; kind: string; text?: string; chat?: string }
  | { t: "sessions" }
  | { t: "transcript"; session?: number }
  | { t: "forget"; session?: number; all?: boolean }
  | { t: "rename"; session?: number; text?: string }
  | { t: "export"; session?: number; format?: string }
  | { t: "pty.open"; term: string }
  /** Ours. */
  | { t: "image"; digest: string };

export type ToDesktop =
  | {
    t: "hello" | "status";
    protocol: number;
    version: string;
    ready: boolean;
    why?: string;
    provider?: string;
    model?: string;
    mode: string;
    providers: string[];
    models: { provider: string; id: string; note?: string }[];
    commands: { name: string; kind?: string; id?: string; what?: string; local?: boolean }[];
    /** Ours. */
    meter?: Meter;
    language?: string;
    busy?: boolean;
  }
  /** Ours: more of the turn that is being written. Its `delta` then takes the place of all of it. No `text` drops it. */
  | { t: "stream"; chat: string; text?: string }
  | { t: "delta"; chat: string; text: string }
  /** `step` is ours, and names it for `progress`. */
  | { t: "step"; chat: string; tool: string; detail: string; turn: number; step?: string }
  /** Kinds: result (ends `step`), running (its latest line), proof (`claims` is ours), compacting, notice. */
  | { t: "progress"; chat?: string; kind: string; detail: string; turn?: number; step?: string; claims?: ProvenClaim[] }
    & StepOutcome
  /** `cost`, `outcome` and `run` are ours. */
  | {
    t: "done";
    chat: string;
    text: string;
    turns: number;
    calls: number;
    in_toks: number;
    out_toks: number;
    stopped_by?: string;
    cost?: string;
    outcome?: string;
    run?: number;
  }
  | { t: "failed"; chat: string; text: string; cost?: string }
  | { t: "sessions"; list: { id: number; title: string; turns: number; at?: string; live?: boolean; cost?: string }[] }
  | {
    t: "transcript";
    session: number;
    chat?: string;
    messages: {
      role: "human" | "agent" | "system";
      text: string;
      at?: string;
      /** They came before the text. All but `tool` and `detail` is ours. */
      steps?: ({ tool: string; detail?: string; result?: string; step?: string } & StepOutcome)[];
      /** Ours, as is `ending`. The text words them, for a panel that cannot draw them. */
      claims?: ProvenClaim[];
      ending?: ChatEnding;
    }[];
  }
  | { t: "export"; session: number; format: string; document: string }
  | { t: "pty.close"; term: string; text: string }
  /** Ours. No `data` when there is no such image. */
  | { t: "image"; digest: string; mimeType?: string; data?: string };

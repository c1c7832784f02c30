// What the loop knows of a model.
import type { JsonObject } from "../mcp/catalogue.ts";
import type { Content } from "../mcp/outcome.ts";

export interface ToolSpec {
  name: string;
  description: string;
  schema: JsonObject;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model gave them, so perhaps not an object. */
  arguments: unknown;
}

/** Counts that do not overlap: `input` leaves out what was read from the cache or written to it. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface Reply {
  text: string;
  reasoning?: string;
  calls: ToolCall[];
  /** `end`, `length`, `paused`, `refusal`, or a word of the provider's that we do not know. */
  stop: string;
  /** Absent when it never arrived, which is not the same as zero. */
  usage?: Usage;
  /** The counts exactly as the provider gave them. */
  reported?: unknown;
  /** The reply in the provider's own form, which is what gets replayed to that provider. */
  wire?: { provider: string; value: unknown };
}

export type Message =
  | { role: "user"; text: string }
  | { role: "assistant"; reply: Reply }
  | { role: "tool"; call: ToolCall; content: Content[]; isError: boolean };

export interface Request {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
}

/** What happens on the way to a reply. */
export interface Observer {
  signal: AbortSignal;
  onText(text: string): void;
  onWaiting(seconds: number): void;
  onRetry(retry: { attempt: number; of: number; reason: string; waitMs: number }): void;
  /** A reply began and never ended, so it may be billed without our knowing how much. */
  onLost(): void;
}

export interface Provider {
  name: string;
  model: string;
  hasVision: boolean;
  /** Nobody bills for it. */
  isFree: boolean;
  /** The most characters of one tool result that the model is shown. */
  resultLimit: number;
  /** The server drops a call to a tool that is not declared, so each tool that a search finds must be declared. */
  needsDeclaredTools: boolean;
  /** Where the conversation goes, when that is beyond this machine. */
  remoteHost?: string;
  reply(request: Request, observer: Observer): Promise<Reply>;
}

export interface Endpoint {
  /** With no slash at the end. */
  url: string;
  isLocal: boolean;
  /** How long the server may stay silent. */
  idleMs: number;
}

/** What the monitor chose, as it is sent to the engine. */
export type ProviderChoice =
  | { name: "script"; path: string }
  | { name: "anthropic"; model: string; endpoint: Endpoint; key: string }
  | { name: "ollama"; model?: string; endpoint: Endpoint; context: number; isGuess: boolean };

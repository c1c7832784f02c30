// What the loop knows of a model.
import type { Monitor } from "../base/worker_job.ts";
import type { JsonObject } from "../mcp/catalogue.ts";
import type { Content } from "../mcp/outcome.ts";
import type { ProviderName } from "./kinds.ts";
import type { Usage } from "./usage.ts";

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

export interface Reply {
  text: string;
  reasoning?: string;
  calls: ToolCall[];
  /** `end`, `length`, `paused`, `refusal`, or a word of the provider's that we do not know. */
  stop: string;
  /** Absent when it never arrived, which is not the same as zero. */
  usage?: Usage;
  /** The dollars that the provider says it charged. */
  billed?: number;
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
  /** The same for every request of one conversation. */
  id: string;
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  /** Set when old images were just left out: the messages before this one are as they were last sent. */
  firstChanged?: number;
}

/** What happens on the way to a reply. */
export interface Observer {
  signal: AbortSignal;
  onText(text: string): void;
  onWaiting(seconds: number): void;
  onRetry(retry: { attempt: number; of: number; reason: string; waitMs: number }): void;
  /** A reply began and never ended, and may be billed all the same. `usage` is what it had reported by then. */
  onLost(usage?: Usage): void;
}

/** All that a request depends on besides the conversation. A run records it, so that any request can be rebuilt. */
export interface Profile {
  provider: ProviderName;
  model: string;
  hasVision: boolean;
  /** The most tokens that a prompt may have, if that is known. */
  window?: number;
}

/** OpenAI's models that take a screenshot at its own size, which clicks depend on. */
export const SEES_ORIGINALS = /^gpt-([6-9]|\d\d)/;

export interface Provider {
  profile: Profile;
  /** Nobody bills for it. */
  isFree?: boolean;
  /** Its replies say what they cost. */
  reportsCost?: boolean;
  /** The server drops a call to a tool that is not declared, so each tool that the model may use must be declared. */
  needsDeclaredTools?: boolean;
  /** Where the conversation goes, when that is beyond this machine. */
  remoteHost?: string;
  reply(request: Request, observer: Observer): Promise<Reply>;
}

/** What the monitor chose, as it is sent to the engine. */
export interface ProviderChoice {
  name: ProviderName;
  /** Absent when the server is to be asked for one. For a script, its path. */
  model?: string;
  /** With no slash at the end. Empty for a provider that is not dialled. */
  url: string;
  remoteHost?: string;
  /** How long the server may stay silent. */
  idleMs: number;
  key?: string;
  keySource?: string;
  context?: number;
  hasVision?: boolean;
  /** Nothing named this provider. */
  isGuess?: boolean;
}

/** One wire format. */
export interface Adapter {
  open(choice: ProviderChoice, monitor: Monitor): Provider | Promise<Provider>;
  /** Depends on nothing but its arguments. */
  requestBody(request: Request, profile: Profile): object;
}

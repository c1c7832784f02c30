import { Client } from "@modelcontextprotocol/sdk/client";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod/mini";
import { type DesktopSettings, EVENT_METHOD, KEYS, POLICY_METHOD } from "../base/desktop_protocol.ts";
import { Failure, failure, reasonOf } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { type Level, LEVELS } from "../base/narrowing.ts";
import { parseShape } from "../base/shape.ts";
import { SocketTransport } from "../base/socket_transport.ts";
import { oneLine } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { onAbort, within } from "../base/waiting.ts";
import { type JsonObject, ListedTool, type Tool, toTool } from "./catalogue.ts";
import { CallResult, type Outcome, textOutcome, toOutcome } from "./outcome.ts";

export const MAX_INCOMING_LINE = 128 << 20;
/** A desktop ends the connection at 16 MiB, and a character can take three bytes. */
const MAX_ARGUMENTS_LENGTH = 5 << 20;
const MAX_TOOLS = 10_000;
const HANDSHAKE_MS = 15_000;
/** How long a call may stay silent when neither it nor its tool names a time. */
const SILENCE_MS = 15 * 60_000;
const GRACE_MS = 10_000;

const Unchecked = z.unknown();
const ToolPage = z.object({ tools: z.array(ListedTool), nextCursor: z.nullish(z.string()) });
const Greeting = z.object({
  result: z.object({
    _meta: z.object({
      [KEYS.settings]: z.object({ roots: z.array(z.string()), reads: z.array(z.string()), offline: z.boolean() }),
    }),
  }),
});

const PolicyReply = z.object({ level: z.string(), deny: z.nullish(z.array(z.string())) });

/** Labels for a desktop's log. Other servers are not told the goal. */
export interface Task {
  id: string;
  goal: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?(message: string): void;
  meta?: JsonObject;
}

type Wire = Transport & Partial<Pick<SocketTransport, "channel" | "fault">>;

/** One connection to an MCP server, with or without a desktop's extensions. */
export class Session {
  readonly #client = new Client({ name: "warrant", version: VERSION });
  tools: Tool[] = [];
  /** Present when the server is the built-in desktop. */
  settings?: DesktopSettings;
  onEvent?: (event: JsonObject) => void;
  onClose?: (reason: string) => void;

  private constructor(private readonly transport: Wire, private readonly task: Task | undefined) {}

  static async open(path: string, task: Task | undefined, signal: AbortSignal): Promise<Session> {
    try {
      const socket = await Deno.connect({ transport: "unix", path });
      return await Session.over(new SocketTransport(new JsonChannel(socket, MAX_INCOMING_LINE)), task, signal);
    } catch (error) {
      throw error instanceof Failure
        ? error
        : Object.assign(failure("mcp.handshake", { path, reason: reasonOf(error) }), { cause: error });
    }
  }

  static async over(
    transport: Wire,
    task: Task | undefined,
    signal: AbortSignal,
    greetingMs = HANDSHAKE_MS,
  ): Promise<Session> {
    const session = new Session(transport, task);
    using _abort = onAbort(signal, () => transport.close());
    await session.#greet(greetingMs);
    await session.#listTools();
    return session;
  }

  get isOpen(): boolean {
    return this.#client.transport !== undefined;
  }

  get isDesktop(): boolean {
    return this.tools.some(({ name, visibility }) => visibility || name === "request_control");
  }

  /**
   * Narrows this connection on the server. False when the server knows nothing of policies. A desktop ignores in silence
   * what it does not understand, so its reply is checked.
   */
  async narrow(level: Level, deny: string[]): Promise<boolean> {
    const request = { method: POLICY_METHOD, params: { level, deny: deny.join(","), allow: "" } };
    const reply = await this.#client.request(request, Unchecked, { timeout: HANDSHAKE_MS }).catch((error) => error);
    if (reply instanceof McpError && reply.code === ErrorCode.MethodNotFound) return false;
    const applied = PolicyReply.safeParse(reply).data;
    const isAsNarrow = applied && LEVELS.indexOf(applied.level as Level) >= LEVELS.indexOf(level);
    if (isAsNarrow && deny.every((pattern) => applied.deny?.includes(pattern))) return true;
    const answer = reply instanceof Error ? reasonOf(reply) : JSON.stringify(reply);
    throw failure("mcp.policyIgnored", { asked: JSON.stringify({ level, deny }), answer: oneLine(answer, 300) });
  }

  /** In its discovery mode a SentinelDesk lists a dozen tools, and keeps the rest callable. */
  get hidesTools(): boolean {
    const lists = (name: string): boolean => this.tools.some((tool) => tool.name === name);
    return lists("tool_search") && lists("room_state") && !lists("subscribe_events");
  }

  /** Never throws: every way that a call can end is an outcome. */
  async call(tool: Pick<Tool, "name" | "timeoutMs">, args: JsonObject, options: CallOptions = {}): Promise<Outcome> {
    if (options.signal?.aborted) return textOutcome("The run had already stopped.", "skipped");
    if (JSON.stringify(args).length > MAX_ARGUMENTS_LENGTH) {
      return textOutcome(`The arguments are longer than ${MAX_ARGUMENTS_LENGTH} characters.`, "bad_arguments");
    }
    // The SDK never lets go of a signal, and would later cancel every call that had shared it.
    const thisCall = new AbortController();
    using _abort = options.signal && onAbort(options.signal, () => thisCall.abort("stopped"));
    const _meta = this.task
      ? { [KEYS.taskId]: this.task.id, [KEYS.goal]: this.task.goal.slice(0, 300).toWellFormed() }
      : options.meta;
    const asked = typeof args.timeout_ms === "number" ? args.timeout_ms : 0;
    try {
      const result = await this.#client.request(
        { method: "tools/call", params: { name: tool.name, arguments: args, _meta } },
        Unchecked,
        {
          signal: thisCall.signal,
          timeout: Math.min(Math.max(asked, tool.timeoutMs ?? SILENCE_MS) + GRACE_MS, 2 ** 31 - 1),
          resetTimeoutOnProgress: true,
          onprogress: ({ message, progress }) => options.onProgress?.(message ?? String(progress)),
        },
      );
      return toOutcome(parseShape(CallResult, result, (problem) => new Error(`Malformed result: ${problem}`)));
    } catch (error) {
      if (!this.isOpen) {
        return textOutcome(reasonOf(this.transport.fault ?? "The server closed it."), "disconnected");
      }
      if (thisCall.signal.aborted) return textOutcome("The run was stopped during this call.", "cancelled");
      const timedOut = error instanceof McpError && error.code === ErrorCode.RequestTimeout;
      return textOutcome(reasonOf(error), timedOut ? "timeout" : "tool_error");
    }
  }

  /** Lets a cancellation reach the server before the socket closes. */
  async close(): Promise<void> {
    this.onClose = undefined;
    await within(1000, Promise.resolve(this.transport.channel?.flushed()));
    await this.transport.close();
  }

  async #greet(timeout: number): Promise<void> {
    // The SDK does not expose the greeting's `_meta`.
    let greeting: unknown;
    this.transport.onmessage = (message) => {
      if ("result" in message) greeting ??= message;
    };
    this.#client.onclose = () => this.onClose?.(reasonOf(this.transport.fault ?? "closed"));
    this.#client.fallbackNotificationHandler = ({ method, params }) =>
      Promise.resolve(method === EVENT_METHOD ? this.onEvent?.(params ?? {}) : undefined);
    await this.#client.connect(this.transport, { timeout });
    this.settings = Greeting.safeParse(greeting).data?.result._meta[KEYS.settings];
  }

  async #listTools(): Promise<void> {
    if (this.#client.getServerCapabilities()?.tools === undefined && !this.task) return;
    const tools = new Map<string, Tool>();
    const cursors = new Set<string>();
    for (let cursor: string | undefined;;) {
      const request = { method: "tools/list", params: cursor ? { cursor } : {} } as const;
      const result = await this.#client.request(request, Unchecked, { timeout: HANDSHAKE_MS });
      const page = parseShape(ToolPage, result, (problem) => new Error(problem));
      for (const listed of page.tools) tools.set(listed.name, toTool(listed));
      if (tools.size > MAX_TOOLS || cursors.size > MAX_TOOLS) throw failure("mcp.tooManyTools", { limit: MAX_TOOLS });
      if (!page.nextCursor || cursors.has(page.nextCursor)) break;
      cursors.add(cursor = page.nextCursor);
    }
    this.tools = [...tools.values()];
  }
}

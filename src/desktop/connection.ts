// One MCP client of the desktop.
import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, type JSONRPCMessage, McpError, type Result } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { EVENT_METHOD, KEYS, POLICY_METHOD } from "../base/desktop_protocol.ts";
import { reasonOf } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { LEVELS, Narrowing, TOOL_PATTERN } from "../base/narrowing.ts";
import { parseShape } from "../base/shape.ts";
import { SocketTransport } from "../base/socket_transport.ts";
import { VERSION } from "../base/version.ts";
import { onAbort } from "../base/waiting.ts";
import { runWatched } from "./effects.ts";
import { admit, type Admitted, check, listedTools } from "./gate.ts";
import { type Call, Picture, ToolError } from "./tool.ts";
import { availableTools } from "./tools/catalogue.ts";

const SERVER_INFO = { name: "warrant-desktop", version: VERSION };
const MAX_LINE = 16 << 20;
const MAX_PATTERNS = 1000;
const PROGRESS_MS = 2000;
const PROGRESS_LENGTH = 200;
const FROZEN_MS = 7000;

const Label = z.string().optional().catch(undefined);
const Greeting = z.object({ clientInfo: z.object({ name: Label, version: Label }) });
const Patterns = z.string().default("").transform((list) => list.split(",").map((name) => name.trim()).filter(Boolean))
  .pipe(z.array(z.string().regex(TOOL_PATTERN)).max(MAX_PATTERNS));
const PolicyRequest = z.object({ level: z.enum([...LEVELS, ""]).optional(), deny: Patterns, allow: Patterns });
const CallRequest = z.object({
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()).nullish(),
  _meta: z.object({
    progressToken: z.union([z.string(), z.number()]).optional(),
    [KEYS.taskId]: Label,
    [KEYS.goal]: Label,
  })
    .default({}),
});

type CallRequest = z.infer<typeof CallRequest>;

export interface Shared extends Pick<Call, "desktop" | "room" | "log"> {
  /** Throws once the sandbox no longer hides what it should. */
  checkCovers(): Promise<void>;
}

export class Connection {
  readonly #transport: SocketTransport;
  readonly #narrowing = new Narrowing();
  readonly #calls = new Map<unknown, AbortController>();
  #topics: string[] = [];
  #client?: string;
  #mayHoldButton = false;

  constructor(socket: Deno.Conn, private readonly id: number, private readonly shared: Shared) {
    this.#transport = new SocketTransport(new JsonChannel(socket, MAX_LINE));
  }

  /** Resolves when the client has gone, and its calls are cancelled. */
  async serve(): Promise<void> {
    const server = new Server(SERVER_INFO, { capabilities: { tools: {} } });
    const closed = Promise.withResolvers<void>();
    server.onclose = closed.resolve;
    server.removeRequestHandler("initialize");
    server.fallbackRequestHandler = ({ id, method, params }) =>
      Promise.try(() => this.#answer(method, params ?? {}, id));
    // The SDK drops the reply to a cancelled request, and this protocol answers it.
    server.removeNotificationHandler("notifications/cancelled");
    this.#transport.onmessage = (message) => this.#trackCalls(message);
    await server.connect(this.#transport);
    await closed.promise;
    for (const call of this.#calls.values()) call.abort();
    this.#letGo();
  }

  publish(topic: string, fields: object): void {
    if (this.#topics.includes(topic)) this.#notify(EVENT_METHOD, { topic, ...fields });
  }

  #trackCalls(message: JSONRPCMessage): void {
    if (!("method" in message)) return;
    if (message.method === "tools/call" && "id" in message) this.#calls.set(message.id, new AbortController());
    if (message.method === "notifications/cancelled") this.#calls.get(message.params?.requestId)?.abort();
  }

  #answer(method: string, params: unknown, id: unknown): Result | Promise<Result> {
    const parse = <T>(shape: z.ZodType<T>): T =>
      parseShape(shape, params, (problem) => new McpError(ErrorCode.InvalidParams, problem));
    switch (method) {
      case "initialize":
        this.#client = Object.values(Greeting.safeParse(params).data?.clientInfo ?? {}).join(" ").trim();
        return {
          protocolVersion: "2024-11-05",
          capabilities: { tools: {} },
          serverInfo: SERVER_INFO,
          _meta: {
            [KEYS.connectionId]: this.id,
            [KEYS.catalogue]: { tools: availableTools().length },
            [KEYS.settings]: this.shared.desktop.settings,
          },
        };
      case "tools/list":
        return { tools: listedTools(this.#narrowing) };
      case POLICY_METHOD:
        this.#narrowing.narrow(parse(PolicyRequest));
        return { ...this.#narrowing };
      case "tools/call":
        return Promise.try(() => this.#call(parse(CallRequest), this.#calls.get(id) ?? new AbortController()))
          .then(resultOf)
          .finally(() => this.#calls.delete(id));
      default:
        throw new McpError(ErrorCode.MethodNotFound, "Method not found");
    }
  }

  /** Gives the call's answer or its error, and logs it. */
  async #call(request: CallRequest, cancel: AbortController): Promise<unknown> {
    const started = Date.now();
    const outcome = Promise.withResolvers<unknown>();
    const notes: { admitted?: Admitted } = {};
    using _cancel = onAbort(cancel.signal, () => {
      this.#letGo();
      if (cancel.signal.reason instanceof ToolError) outcome.resolve(cancel.signal.reason);
      else if (!notes.admitted?.tool.answersCancel) outcome.resolve(new ToolError("Cancelled.", "cancelled"));
    });
    this.#perform(request, cancel, notes).then(outcome.resolve, outcome.resolve);
    const answer = await outcome.promise;

    const kind = denialOf(answer);
    const text = textOf(answer);
    this.shared.log.add({
      time: new Date(started).toISOString(),
      tool: request.name,
      ok: !kind,
      ms: Date.now() - started,
      args: JSON.stringify(request.arguments ?? {}),
      ...kind && kind !== "tool_error"
        ? { denied: text }
        : { result: answer instanceof Picture ? "[image/png]" : text },
      kind,
      approved: notes.admitted?.needsApproval || undefined,
      conn: this.id,
      client: this.#client,
      task: request._meta[KEYS.taskId],
      goal: request._meta[KEYS.goal],
    });
    return answer;
  }

  async #perform(request: CallRequest, cancel: AbortController, notes: { admitted?: Admitted }): Promise<unknown> {
    const { room, checkCovers } = this.shared;
    const { signal } = cancel;
    const admitted = notes.admitted = await admit(request.name, request.arguments ?? {}, this.#narrowing, room, signal);
    using _taken = admitted.yieldsToPeople ? onAbort(room.untilTaken, () => cancel.abort()) : undefined;
    using _watch = this.#watchDisplay(Number(admitted.args.timeout_ms ?? admitted.args.ms ?? 0), cancel);
    using progress = this.#reportProgress(request._meta.progressToken, signal);
    const call: Call = {
      ...this.shared,
      connection: this,
      signal,
      onOutput: progress.onOutput,
      subscribe: (topics) => void (this.#topics = topics),
      check: (name, args) => check(name, args, this.#narrowing, room),
      perform: (name, args) =>
        this.#call({ name, arguments: args, _meta: { ...request._meta, progressToken: undefined } }, cancel),
    };
    await checkCovers();
    if (signal.aborted) throw new ToolError("Cancelled.", "cancelled");
    this.#mayHoldButton ||= request.name === "mouse_down";
    // Checked again afterwards, so that what a long call read meanwhile is not handed out.
    return await runWatched(admitted.tool, admitted.args, call).finally(checkCovers);
  }

  #letGo(): void {
    if (this.#mayHoldButton) void this.shared.desktop.mouse.releaseAll();
    this.#mayHoldButton = false;
  }

  /** Progress would keep a client waiting for ever on a frozen X server. A call still gets the time that it asked for. */
  #watchDisplay(askedMs: number, cancel: AbortController): Disposable {
    const started = performance.now();
    const timer = setInterval(() => {
      if (this.shared.desktop.windows.display.silence() < FROZEN_MS || performance.now() - started < askedMs) return;
      const mend = "If that lasts, the desktop's owner must run `warrant desktop stop`.";
      cancel.abort(new ToolError(`The display has stopped answering. ${mend}`, "timeout"));
    }, PROGRESS_MS);
    return { [Symbol.dispose]: () => clearInterval(timer) };
  }

  #reportProgress(progressToken: unknown, signal: AbortSignal): Disposable & Pick<Call, "onOutput"> {
    let recent = "";
    let progress = 0;
    const timer = setInterval(() => {
      const line = recent.trimEnd().split(/[\r\n]/).at(-1);
      const message = `running, ${++progress * PROGRESS_MS / 1000}s elapsed${line ? `: ${line}` : ""}`;
      if (progressToken === undefined || signal.aborted) return;
      this.#notify("notifications/progress", { progressToken, progress, message });
    }, PROGRESS_MS);
    const onOutput = (text: string): void => {
      recent += text;
      // Cut between words, since a client can hide a key only if it is whole.
      if (recent.length > PROGRESS_LENGTH) recent = recent.slice(-PROGRESS_LENGTH).replace(/^\S+/, "…");
    };
    return { onOutput, [Symbol.dispose]: () => clearInterval(timer) };
  }

  #notify(method: string, params: Record<string, unknown>): void {
    void this.#transport.send({ jsonrpc: "2.0", method, params });
  }
}

function resultOf(answer: unknown): Result {
  const kind = denialOf(answer);
  const png = answer instanceof Picture || answer instanceof ToolError ? answer.png : undefined;
  const image = png ? [{ type: "image", mimeType: "image/png", data: png.toBase64() }] : [];
  return {
    content: [...image, { type: "text", text: textOf(answer) }],
    isError: Boolean(kind),
    _meta: kind ? { [KEYS.denial]: kind } : undefined,
  };
}

function denialOf(answer: unknown): string | undefined {
  return answer instanceof ToolError ? answer.denial : answer instanceof Error ? "tool_error" : undefined;
}

function textOf(answer: unknown): string {
  if (answer instanceof Error) return reasonOf(answer);
  if (answer instanceof Picture) return answer.caption;
  return typeof answer === "string" ? answer : JSON.stringify(answer);
}

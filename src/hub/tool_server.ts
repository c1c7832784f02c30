// An MCP server for a list of tools.
import { Server } from "@modelcontextprotocol/sdk/server";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, McpError, type Result } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod/mini";
import { KEYS } from "../base/desktop_protocol.ts";
import { reasonOf } from "../base/failure.ts";
import { CALL_KEYS } from "../base/machine_calls.ts";
import { parseShape } from "../base/shape.ts";
import { VERSION } from "../base/version.ts";
import { onAbort } from "../base/waiting.ts";
import { type Answer, type Call, Denied, type ServedTool } from "./served_tool.ts";

const PROGRESS_MS = 2000;
/** A call with no new output is still reported on this often, so that its client does not take it for idle. */
const QUIET_TICKS = 5;

const CallRequest = z.object({
  name: z.string(),
  arguments: z.nullish(z.record(z.string(), z.unknown())),
  _meta: z.optional(z.object({
    progressToken: z.optional(z.union([z.string(), z.number()])),
    [CALL_KEYS.request]: z.optional(z.string().check(z.regex(/^[\w.:-]{1,64}$/))),
    [CALL_KEYS.repeat]: z.optional(z.boolean()),
  })),
});

/** A tool together with what it works on. */
export interface BoundTool extends Pick<ServedTool<unknown>, "listing"> {
  run(args: unknown, call: Call): Promise<Answer>;
}

export function bind<Subject>(tools: ServedTool<Subject>[], subject: Subject): BoundTool[] {
  return tools.map(({ listing, run }) => ({ listing, run: (args, call) => run(args, call, subject) }));
}

/** Serves one client, until it leaves. */
export async function serveTools(transport: Transport, tools: BoundTool[]): Promise<void> {
  const server = new Server({ name: "warrant", version: VERSION }, { capabilities: { tools: {} } });
  const closed = Promise.withResolvers<void>();
  server.onclose = closed.resolve;
  server.fallbackRequestHandler = async ({ method, params }, { signal, sendNotification }): Promise<Result> => {
    if (method === "tools/list") return { tools: tools.map(({ listing }) => listing) };
    if (method !== "tools/call") throw new McpError(ErrorCode.MethodNotFound, "Method not found");
    const request = parseShape(CallRequest, params, (problem) => new McpError(ErrorCode.InvalidParams, problem));
    const { progressToken, [CALL_KEYS.request]: id, [CALL_KEYS.repeat]: isRepeat = false } = request._meta ?? {};

    // The SDK also aborts `signal` when the connection drops, and lets go of the transport straight afterwards.
    const cancel = new AbortController();
    using _cancel = onAbort(signal, () => queueMicrotask(() => server.transport && cancel.abort()));
    using progress = reportProgress((progress, message) => {
      if (progressToken === undefined) return;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress, message } })
        .catch(() => {});
    });
    const call = { id: id ?? crypto.randomUUID(), isRepeat, signal: cancel.signal, onOutput: progress.onOutput };
    const tool = tools.find(({ listing }) => listing.name === request.name);
    if (!tool) return toResult({ text: `No tool is named ${JSON.stringify(request.name)}.`, denial: "unknown_tool" });
    return toResult(await Promise.try(tool.run, request.arguments ?? {}, call).catch(failedAnswer));
  };
  await server.connect(transport);
  await closed.promise;
}

function reportProgress(report: (progress: number, message: string) => void): Disposable & Pick<Call, "onOutput"> {
  let recent = "";
  let ticks = 0;
  const timer = setInterval(() => {
    const line = recent.trimEnd().split(/[\r\n]/).at(-1)!.toWellFormed();
    recent = "";
    if (++ticks % QUIET_TICKS !== 0 && !line) return;
    report(ticks, `running, ${ticks * PROGRESS_MS / 1000}s elapsed${line ? `: ${line}` : ""}`);
  }, PROGRESS_MS);
  return { onOutput: (text) => recent = (recent + text).slice(-200), [Symbol.dispose]: () => clearInterval(timer) };
}

function failedAnswer(error: unknown): Answer {
  return { text: reasonOf(error), denial: error instanceof Denied ? error.denial : "tool_error" };
}

function toResult({ text, denial, structured }: Answer): Result {
  return {
    content: [{ type: "text", text }],
    structuredContent: structured,
    isError: denial !== undefined,
    _meta: denial === undefined ? undefined : { [KEYS.denial]: denial },
  };
}

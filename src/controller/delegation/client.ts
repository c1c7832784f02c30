// The `acp-client` Worker: one prompt turn with an agent, whose stdio the monitor relays.
import {
  client,
  type ClientContext,
  type InitializeResponse,
  type LoadSessionResponse,
  methods,
  ndJsonStream,
  type PromptRequest,
  PROTOCOL_VERSION,
  RequestError,
  type Stream,
} from "@agentclientprotocol/sdk";
import { reasonOf } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { VERSION } from "../../base/version.ts";
import { onAbort } from "../../base/waiting.ts";
import { type Monitor, serveJob } from "../../base/worker_job.ts";
import type { Ending, Session, Turn } from "./messages.ts";
import { Updates } from "./updates.ts";

const MAX_MESSAGE_BYTES = 4 << 20;
const LINE_FEED = 10;
const LOGIN_REQUIRED = -32000;

type Opened = LoadSessionResponse & { sessionId: string };

serveJob<Turn>(async (turn, monitor): Promise<Ending> => {
  const updates = new Updates((update) => monitor.tell("update", update));
  const app = client({ name: "warrant" })
    .onNotification(methods.client.session.update, ({ params }) => updates.hear(params.update))
    .onRequest(methods.client.session.requestPermission, async ({ params: { toolCall, options } }) => {
      const optionId = await monitor.ask("permission", { call: updates.asked(toolCall), options });
      return { outcome: typeof optionId === "string" ? { outcome: "selected", optionId } : { outcome: "cancelled" } };
    });
  try {
    return await app.connectWith(relayed(monitor), (agent) => converse(agent, turn, monitor, updates));
  } catch (error) {
    if (needsLogin(error)) return { status: "unavailable", detail: t("delegation.login", { reason: reasonOf(error) }) };
    const data = error instanceof RequestError && error.data ? ` ${JSON.stringify(error.data)}` : "";
    return { status: "failed", detail: reasonOf(error) + data };
  }
});

function relayed(monitor: Monitor): Stream {
  const input = new WritableStream<Uint8Array>({ write: async (bytes) => void await monitor.ask("write", bytes) });
  const output = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      const bytes = await monitor.ask("read");
      if (bytes instanceof Uint8Array) controller.enqueue(bytes);
      else controller.close();
    },
  });
  return ndJsonStream(input, output.pipeThrough(withoutLongLines()));
}

/** The SDK would hang up at a message over its limit, and one huge tool output is not worth the whole turn. */
function withoutLongLines(): TransformStream<Uint8Array, Uint8Array> {
  let line: Uint8Array[] = [];
  let length = 0;
  return new TransformStream({
    transform(bytes, controller): void {
      for (let at = 0; at < bytes.length;) {
        const part = bytes.subarray(at, bytes.indexOf(LINE_FEED, at) + 1 || bytes.length);
        at += part.length;
        length += part.length;
        if (length > MAX_MESSAGE_BYTES) line = [];
        else line.push(part);
        if (part.at(-1) !== LINE_FEED) continue;
        for (const kept of line.splice(0)) controller.enqueue(kept);
        length = 0;
      }
    },
  });
}

async function converse(agent: ClientContext, turn: Turn, monitor: Monitor, updates: Updates): Promise<Ending> {
  const greeting = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
    clientInfo: { name: "warrant", version: VERSION },
  });
  if (greeting.protocolVersion !== PROTOCOL_VERSION) {
    return { status: "unavailable", detail: t("delegation.otherVersion", { version: greeting.protocolVersion }) };
  }
  const opened = await openSession(agent, turn, greeting).catch(async (error) => {
    const methodId = greeting.authMethods?.[0]?.id;
    if (!needsLogin(error) || methodId === undefined) throw error;
    await agent.request(methods.agent.authenticate, { methodId })
      .catch((refusal) => Promise.reject(new RequestError(LOGIN_REQUIRED, reasonOf(refusal))));
    return await openSession(agent, turn, greeting);
  });
  const { sessionId } = opened;
  if (turn.setUp) await agent.request(methods.agent.session.setMode, { sessionId, modeId: turn.setUp.mode });
  await monitor.ask("session", described(opened, turn.setUp?.mode));
  if (monitor.stopped.aborted) return { status: "cancelled" };

  updates.begin();
  using _ = onAbort(monitor.stopped, () => agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => {}));
  const request: PromptRequest = { sessionId, prompt: [{ type: "text", text: turn.prompt }] };
  const { stopReason } = await agent.request(methods.agent.session.prompt, request);
  const status = stopReason === "refusal" ? "refused" : stopReason === "cancelled" ? "cancelled" : "completed";
  return { status, stopReason };
}

async function openSession(agent: ClientContext, turn: Turn, greeting: InitializeResponse): Promise<Opened> {
  const place = { cwd: turn.cwd, mcpServers: [], _meta: turn.setUp?.meta };
  const sessionId = greeting.agentCapabilities?.loadSession && turn.resume;
  if (!sessionId) return await agent.request(methods.agent.session.new, place);
  return { ...await agent.request(methods.agent.session.load, { ...place, sessionId }), sessionId };
}

function described({ sessionId, configOptions, modes }: Opened, mode: string | undefined): Session {
  const option = (category: string, id: string): string =>
    String(configOptions?.find((option) => option.category === category || option.id === id)?.currentValue ?? "");
  return {
    id: sessionId,
    model: option("model", "model"),
    effort: option("thought_level", "reasoning_effort"),
    mode: mode ?? modes?.currentModeId ?? option("mode", "mode"),
  };
}

function needsLogin(error: unknown): boolean {
  return error instanceof RequestError && error.code === LOGIN_REQUIRED;
}

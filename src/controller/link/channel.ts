// The channel to the server. Whatever must outlive a connection is kept by the monitor.
// @ts-types="@types/ws"
import { WebSocket } from "ws";
import { reasonOf } from "../../base/failure.ts";
import { decodeFrame, encodeFrame, type Frame, topicOf } from "../../base/phoenix.ts";
import { isRecord } from "../../base/shape.ts";
import { onAbort } from "../../base/waiting.ts";
import type { Monitor } from "../../base/worker_job.ts";
import { type ChannelJob, type Ending, type Push, ServerEvent } from "../link_messages.ts";
import { ANSWER_MS, dial } from "./dial.ts";
import { Heartbeat } from "./heartbeat.ts";

const MAX_FRAME_BYTES = 1 << 20;
/** With this many waiting for the monitor, the socket is not read. */
const MOST_WAITING_EVENTS = 32;
const JOIN_REF = "1";
const DISOWNING_REASONS = ["machine_unavailable", "machine_mismatch"];

/** The monitor answers `ended` when it is time to dial again. */
export async function keepChannel(job: ChannelJob, monitor: Monitor): Promise<void> {
  while (!monitor.stopped.aborted) await monitor.ask("ended", await holdChannel(job, monitor));
}

async function holdChannel(job: ChannelJob, monitor: Monitor): Promise<Ending> {
  const connection = await dial(job.server).catch(reasonOf);
  if (typeof connection === "string") return { kind: "dropped", reason: connection };
  const address = `${job.server.endpoint.replace(/^http/, "ws")}/controller/socket/websocket`;
  const socket = new WebSocket(`${address}?vsn=2.0.0&token=${encodeURIComponent(job.token)}`, {
    createConnection: () => connection,
    maxPayload: MAX_FRAME_BYTES,
    perMessageDeflate: false,
    followRedirects: false,
  });
  try {
    return await new Channel(socket, job, monitor).untilEnded();
  } finally {
    socket.removeAllListeners("message").terminate();
    connection.destroy();
  }
}

class Channel {
  readonly #ended = Promise.withResolvers<Ending>();
  readonly #topic: string;
  readonly #heartbeat: Heartbeat;
  readonly #joinTimer = setTimeout(() => this.#end("join_timeout"), ANSWER_MS);
  #isJoined = false;
  #lastRef = Number(JOIN_REF);
  #waitingEvents = 0;

  constructor(private readonly socket: WebSocket, job: ChannelJob, private readonly monitor: Monitor) {
    this.#topic = topicOf(job.machineId);
    this.#heartbeat = new Heartbeat(job.heartbeatMs, {
      beat: () => this.#send({ joinRef: null, ref: "heartbeat", topic: "phoenix", event: "heartbeat", payload: {} }),
      acknowledge: (count) => monitor.tell("acknowledged", count),
      giveUp: () => this.#end("heartbeat_timeout"),
    });
  }

  async untilEnded(): Promise<Ending> {
    const join = { joinRef: JOIN_REF, ref: JOIN_REF, topic: this.#topic, event: "phx_join", payload: {} };
    this.socket
      .on("open", () => this.#send(join))
      .on("message", (data, isBinary) => {
        const frame = isBinary ? undefined : decodeFrame(String(data));
        if (frame) this.#receive(frame).catch((error) => this.#end(reasonOf(error)));
      })
      .on("unexpected-response", (_, { statusCode }) => {
        this.#end(`http_${statusCode}`, statusCode === 401 || statusCode === 403 ? "denied" : "dropped");
      })
      .on("error", (error) => this.#end(reasonOf(error)))
      .on("close", () => this.#end("closed"));
    using _stop = onAbort(this.monitor.stopped, () => this.socket.close(1000));
    using _heartbeat = this.#heartbeat;
    return await this.#ended.promise.finally(() => clearTimeout(this.#joinTimer));
  }

  async #receive({ ref, topic, event, payload }: Frame): Promise<void> {
    if (topic === "phoenix" && event === "phx_reply" && ref === "heartbeat") return this.#heartbeat.answered();
    if (topic !== this.#topic) return;
    if (event === "phx_close" || event === "phx_error") return this.#end(event);
    if (this.#isJoined) return await this.#passOn(ServerEvent.safeParse({ event, payload }).data);
    if (event !== "phx_reply" || ref !== JOIN_REF) return;
    if (payload.status === "ok") return await this.#serve();
    const given = isRecord(payload.response) ? payload.response.reason : undefined;
    const reason = typeof given === "string" ? given : "unknown";
    this.#end(`join_refused: ${reason}`, DISOWNING_REASONS.includes(reason) ? "disowned" : "dropped");
  }

  async #passOn(event: ServerEvent | undefined): Promise<void> {
    if (!event) return;
    if (++this.#waitingEvents === MOST_WAITING_EVENTS) this.socket.pause();
    await this.monitor.ask("event", event);
    if (--this.#waitingEvents === 0) this.socket.resume();
  }

  async #serve(): Promise<void> {
    this.#isJoined = true;
    clearTimeout(this.#joinTimer);
    this.#heartbeat.start();
    this.#push(await this.monitor.ask("joined") as Push);
    while (this.socket.readyState === WebSocket.OPEN) {
      const pushes = await this.monitor.ask("pushes") as Push[];
      for (const push of pushes) this.#push(push);
      this.#heartbeat.pushed(pushes.length, pushes.some(({ event }) => event !== "chunk"));
    }
  }

  #push({ event, payload }: Push): void {
    this.#send({ joinRef: JOIN_REF, ref: String(++this.#lastRef), topic: this.#topic, event, payload: { ...payload } });
  }

  #send(frame: Frame): void {
    this.socket.send(encodeFrame(frame));
  }

  #end(reason: string, kind: Ending["kind"] = "dropped"): void {
    this.#ended.resolve({ kind, reason });
  }
}

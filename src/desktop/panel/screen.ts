// One page's view of the screen: a websocket to Xvnc, at the pace of whichever end is slower.
// @ts-types="@types/ws"
import type { WebSocket } from "ws";
import { RfbGate } from "./rfb_gate.ts";

export class ScreenView {
  #hasControls = false;
  readonly #gate = new RfbGate();
  readonly #toServer: WritableStreamDefaultWriter<Uint8Array>;

  constructor(private readonly page: WebSocket, path: string) {
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    this.#toServer = writable.getWriter();
    page.on("message", (chunk: Uint8Array) => this.#forward(chunk)).on("close", () => {
      this.#send(this.#gate.letGo());
      this.#toServer.close().catch(() => {});
    });
    this.#connect(path, readable).catch(() => readable.cancel().catch(() => {})).finally(() => page.terminate());
  }

  setControls(hasControls: boolean): void {
    this.#hasControls = hasControls;
    if (!hasControls) this.#send(this.#gate.letGo());
  }

  close(): void {
    this.page.terminate();
  }

  async #connect(path: string, input: ReadableStream<Uint8Array>): Promise<void> {
    using server = await Deno.connect({ transport: "unix", path });
    const showing = async (): Promise<void> => {
      for await (const chunk of server.readable) await new Promise((sent) => this.page.send(chunk, sent));
    };
    await Promise.race([input.pipeTo(server.writable), showing()]);
  }

  #forward(chunk: Uint8Array): void {
    try {
      this.#send(this.#gate.pass(chunk, this.#hasControls));
    } catch {
      this.close();
    }
  }

  #send(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.page.pause();
    this.#toServer.write(bytes).then(() => this.#toServer.desiredSize! > 0 && this.page.resume(), () => this.close());
  }
}

// An open page, which is a person in the room.
// @ts-types="@types/ws"
import type { WebSocket } from "ws";
import { JsonChannel } from "../../base/json_channel.ts";
import { t } from "../../base/language.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { MAX_OWNER_LINE, type OwnerRequest, View } from "../owner_messages.ts";
import type { Relay, Show } from "./relay.ts";
import { ScreenView } from "./screen.ts";
import { PageMessage } from "./shapes.ts";
import type { PanelSockets } from "./worker.ts";

/** A page that falls further behind is dropped, and catches up when it connects again. It fits a whole backlog. */
const MAX_UNSENT_BYTES = 32 << 20;

export class Seat {
  readonly id = crypto.randomUUID();
  #screen?: ScreenView;
  #hasControls = false;

  constructor(private readonly sockets: PanelSockets, private readonly relay: Relay) {}

  /** Resolves when the page or the room has gone. */
  async serve(page: WebSocket): Promise<void> {
    using cleanUp = new DisposableStack();
    cleanUp.defer(() => [page, this.#screen].forEach((socket) => socket?.close()));
    const gone = new Promise((resolve) => page.on("close", resolve));
    const show: Show = (message) => {
      if (page.bufferedAmount > MAX_UNSENT_BYTES) page.terminate();
      else page.send(JSON.stringify(message));
    };

    page.pause();
    const socket = cleanUp.use(await Deno.connect({ transport: "unix", path: this.sockets.room }));
    const room = new JsonChannel(socket, MAX_OWNER_LINE);
    const ask = (request: OwnerRequest): void => {
      page.pause();
      room.send(request).then(() => page.resume());
    };
    page.on("message", (data) => {
      const message = PageMessage.safeParse(jsonOrUndefined(String(data))).data;
      if (!message) return;
      switch (message.t) {
        case "take":
        case "release":
          return ask({ op: message.t });
        case "answer":
          return ask({ op: "answer", prompt: message.prompt, answer: message.answer });
        default:
          return this.relay.pass(message, show);
      }
    });

    show({ t: "seat", seat: this.id, language: t("desktop.languageCode") });
    cleanUp.use(this.relay.admit(show));
    ask({ op: "join" });
    const watching = room.receive((line) => {
      const view = View.parse(line);
      this.#hasControls = view.controller === "you";
      this.#screen?.setControls(this.#hasControls);
      show({ t: "room", ...view });
    });
    await Promise.race([gone, watching]);
  }

  /** In place of the view that it had. */
  showScreen(page: WebSocket): void {
    this.#screen?.close();
    this.#screen = new ScreenView(page, this.sockets.screen);
    this.#screen.setControls(this.#hasControls);
  }
}

import { JsonChannel } from "../base/json_channel.ts";
import { within } from "../base/waiting.ts";
import { MAX_OWNER_LINE, PanelReport } from "./owner_messages.ts";

const ANSWER_MS = 8000;

/** The server's end of its line to the panel. The desktop goes on when the panel is gone. */
export class PanelLine {
  hasRuntime = false;
  readonly #channel: JsonChannel;
  readonly #askers: ((address: string) => void)[] = [];
  readonly #closed: Promise<undefined>;

  constructor(socket: Deno.Conn, onRuntime: () => void) {
    const note = (hasRuntime: boolean): undefined => {
      this.hasRuntime = hasRuntime;
      onRuntime();
    };
    this.#channel = new JsonChannel(socket, MAX_OWNER_LINE);
    this.#closed = this.#channel.receive((message) => {
      const report = PanelReport.parse(message);
      if ("address" in report) this.#askers.shift()?.(report.address);
      else note(report.hasRuntime);
    }).catch(() => {}).then(() => note(false));
  }

  /** With a fresh one-time token. */
  newAddress(): Promise<string | undefined> {
    const address = new Promise<string>((resolve) => this.#askers.push(resolve));
    void this.#channel.send("address");
    return within(ANSWER_MS, Promise.race([address, this.#closed]));
  }
}

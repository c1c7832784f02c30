// The desktop's browser, over DevTools.
import { oneLine } from "../../base/text.ts";
import { Turnstile, within } from "../../base/waiting.ts";
import { programFor } from "../needs.ts";
import type { Program, Programs } from "../programs.ts";
import { ToolError } from "../tool.ts";
import { matching, type Windows } from "../x/windows.ts";
import { DevTools, PATIENCE_MS } from "./devtools.ts";
import { Downloads } from "./downloads.ts";
import { launch } from "./launch.ts";
import { addressOf } from "./navigation.ts";
import { Refs } from "./refs.ts";
import { Tabs } from "./tabs.ts";

const START_MS = 45_000;
const ALIVE_MS = 5000;

export class Browser {
  /** These outlive a browser, so that no ref comes to mean another element, and no download is forgotten. */
  readonly refs = new Refs();
  readonly downloads: Downloads;
  /** Two actions at once would mix their input. */
  readonly actions = new Turnstile();
  readonly #starts = new Turnstile();
  #running?: { program: Program; tabs: Tabs };

  /** Starts nothing yet. */
  constructor(readonly programs: Programs, private readonly windows: Windows) {
    this.downloads = new Downloads(programs);
  }

  get tabs(): Tabs {
    if (!this.#running) throw notOpen();
    return this.#running.tabs;
  }

  /** Starts it if need be, and shows a window. Also for the person's launcher. */
  async open(url?: string): Promise<void> {
    const address = url && addressOf(url);
    const signal = AbortSignal.timeout(START_MS);
    const isNew = await this.start(signal);
    const { tabs } = this;
    const tab = address && !isNew ? await tabs.create(address, signal) : await tabs.current(signal);
    if (address && isNew) tabs.devtools.tell("Page.navigate", { url: address }, tab.session);
    await tabs.show(tab, signal);
  }

  /** Replaces one that no longer answers. Gives whether it is new. */
  async start(signal: AbortSignal): Promise<boolean> {
    using _turn = await this.#starts.enter();
    if (this.#running) {
      const { program, tabs } = this.#running;
      const answer = await tabs.devtools.ask("Browser.getVersion", {}, { ms: ALIVE_MS }).catch(() => undefined);
      if (answer && tabs.all.length > 0) return false;
      // One that is closing may still be saving its cookies.
      if (answer) await within(ALIVE_MS, program.exited);
      program.kill();
      await within(ALIVE_MS, program.exited);
    }
    signal.throwIfAborted();
    await this.#launch();
    await this.windows.waitFor(matching("chrom"), ALIVE_MS, signal);
    return true;
  }

  async #launch(): Promise<void> {
    const path = programFor("browser");
    if (!path) throw new ToolError("This machine has no Chromium or Chrome.");
    const devtools = new DevTools((text) => program.write(text));
    const program = launch(this.programs, path, (text, stream) => stream === "stdout" && devtools.receive(text));
    const tabs = new Tabs(devtools);
    program.exited.then(() => {
      if (this.#running?.program === program) this.#running = undefined;
      devtools.end(notOpen());
      tabs.closeAll();
      this.downloads.abandon();
    });
    try {
      await devtools.ask("Browser.getVersion", {}, { ms: START_MS });
      await Promise.all([this.downloads.watch(devtools), tabs.watch()]);
      if (!await tabs.changed.until(() => tabs.all.length > 0, PATIENCE_MS)) throw notOpen();
    } catch {
      program.kill();
      throw new ToolError(`The browser did not start. ${oneLine(`${program.stderr}`.slice(-500), 500)}`);
    }
    this.#running = { program, tabs };
  }
}

function notOpen(): ToolError {
  return new ToolError("The browser is not open. Call browser_open. A Chromium started another way is not driven.");
}

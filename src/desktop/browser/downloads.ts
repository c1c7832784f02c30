// Downloads arrive under a made-up name, and get their own once they are whole.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import { Bell } from "../../base/waiting.ts";
import type { Programs } from "../programs.ts";
import type { DevTools } from "./devtools.ts";
import { DOWNLOADS } from "./launch.ts";

const MAX_KEPT = 50;
const Begun = z.object({ guid: z.guid(), suggestedFilename: z.string() });
const Progress = z.object({ guid: z.string(), state: z.string(), receivedBytes: z.number() });

/** Never over another file. `$3` and `$4` are the name's stem and its ending. */
const RENAME = `cd -- "$1" && name=$3$4 && while mv -nT -- "$2" "$name"; [ -e "$2" ]; do
  [ -e "$name" ] || [ -L "$name" ] || exit; name="$3 ($((++n)))$4"
done; [ -f "$name" ] && printf %s "$name"`;

interface Download {
  name: string;
  bytes: number;
  state: "running" | "naming" | "done" | "failed";
  /** A result has said how it ended. */
  isTold?: boolean;
}

export class Downloads {
  readonly #changed = new Bell();
  readonly #all = new Map<string, Download>();
  begun = 0;

  constructor(private readonly programs: Programs) {}

  async watch(devtools: DevTools): Promise<void> {
    devtools.on("Browser.downloadWillBegin", Begun, ({ guid, suggestedFilename }) => {
      const name = suggestedFilename.slice(-200).replace(/[/\p{Cc}]/gu, "_").replace(/^\.+/, "") || "download";
      this.#all.set(guid, { name, bytes: 0, state: "running" });
      if (this.#all.size > MAX_KEPT) this.#all.delete(this.#all.keys().next().value!);
      this.begun++;
      this.#changed.ring();
    });
    devtools.on("Browser.downloadProgress", Progress, ({ guid, state, receivedBytes }) => {
      const download = this.#all.get(guid);
      if (download?.state !== "running") return;
      download.bytes = receivedBytes;
      if (state === "completed") void this.#name(guid, download);
      if (state === "canceled") this.#end(download, "failed");
    });
    const behaviour = { behavior: "allowAndName", downloadPath: DOWNLOADS, eventsEnabled: true };
    await devtools.ask("Browser.setDownloadBehavior", behaviour);
  }

  /** Waits until more than `count` have begun, and none is under way. */
  async finish(count: number, ms: number, signal: AbortSignal): Promise<boolean> {
    const isOver = (): boolean => this.begun > count && [...this.#all.values()].every(hasEnded);
    return await this.#changed.until(isOver, ms, signal) ?? false;
  }

  list(): string[] {
    return tell([...this.#all.values()]);
  }

  /** Those under way, and those that ended since this was last asked. */
  news(): string[] {
    return tell([...this.#all.values()].filter(({ isTold }) => !isTold));
  }

  abandon(): void {
    for (const download of this.#all.values()) if (download.state === "running") this.#end(download, "failed");
  }

  async #name(guid: string, download: Download): Promise<void> {
    download.state = "naming";
    const [, stem, ending = ""] = /^(.+?)((?:\.tar)?\.[^.]*)?$/s.exec(download.name)!;
    const args = [DOWNLOADS, guid, stem!, ending];
    download.name = await this.programs.output(RENAME, { args, keep: 1000 }).catch(() => guid);
    this.#end(download, "done");
  }

  #end(download: Download, state: Download["state"]): void {
    download.state = state;
    this.#changed.ring();
  }
}

function tell(downloads: Download[]): string[] {
  for (const download of downloads) download.isTold = hasEnded(download);
  return downloads.map(describe);
}

function hasEnded({ state }: Download): boolean {
  return state === "done" || state === "failed";
}

function describe({ name, bytes, state }: Download): string {
  if (state === "done") return `Downloaded ${DOWNLOADS}/${name} (${bytes} bytes).`;
  if (state === "failed") return `The download of ${oneLine(name, 100)} failed.`;
  return `Still downloading ${oneLine(name, 100)} (${bytes} bytes so far). browser_downloads waits for it.`;
}

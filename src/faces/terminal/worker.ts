// The terminal's Worker. It has the terminal and its monitor, and nothing else.
import { parseKey, setCapabilities } from "@earendil-works/pi-tui";
import type { News } from "../../base/dialogue.ts";
import { asFailure } from "../../base/failure.ts";
import { printable } from "../../base/output.ts";
import { sleep } from "../../base/waiting.ts";
import { type Monitor, serveJob } from "../../base/worker_job.ts";
import { newsFrom } from "../dialogue_client.ts";
import { BACKGROUND_QUERY, deviceFor, isLightBackground, pasted, readKeys, textOfPaste } from "./device.ts";
import type { Size, TerminalJob } from "./job.ts";
import { Session } from "./session.ts";

/** Pasted and typed text is drawn too. */
function harmlessKey(key: string): string {
  const paste = textOfPaste(key);
  if (paste !== undefined) return pasted(printable(paste.replace(/\r\n?/g, "\n")));
  return key.charCodeAt(0) > 0x7f ? printable(key) : key;
}

/** Keys that come together are drawn once. */
function takeKeys(session: Session): Promise<void> {
  const ended = Promise.withResolvers<void>();
  const keys: string[] = [];
  async function work(): Promise<void> {
    await Promise.resolve();
    for (const key of keys) {
      const isLight = isLightBackground(key);
      if (isLight === undefined) session.press(harmlessKey(key));
      else session.suitBackground(isLight);
      // A command opens its next dialog first, or the key for a provider could land in the input.
      if (["enter", "escape"].includes(parseKey(key) ?? "")) await sleep(0);
    }
    keys.length = 0;
    session.drawNow();
  }
  readKeys((key) => keys.push(key) === 1 && work().catch(ended.reject)).then(ended.resolve, ended.reject);
  return ended.promise;
}

async function takeNews(session: Session, batches: AsyncIterable<News[]>): Promise<void> {
  for await (const batch of batches) batch.forEach((news) => session.take(news));
}

async function takeResizes(session: Session, monitor: Monitor): Promise<void> {
  for (;;) session.resize(await monitor.ask("resized") as Size);
}

serveJob(async (job: TerminalJob, monitor) => {
  setCapabilities({ images: null, hyperlinks: false, trueColor: true });
  const device = deviceFor(job);
  const session = new Session(device, monitor, job.hasColour);
  const batches = newsFrom(monitor);
  for (const news of (await batches.next()).value) session.take(news);
  const { theme } = session.state.terminal;
  if (theme) await session.wearTheme(theme).catch((error) => session.note(asFailure(error).message, "warning"));
  session.start();
  if (job.hasColour && !theme) device.write(BACKGROUND_QUERY);
  await Promise.race([
    session.left.promise,
    takeKeys(session),
    takeNews(session, batches),
    takeResizes(session, monitor),
  ]);
});

// A face's Worker reaches the dialogue through its monitor.
import type { Dialogue, News } from "../base/dialogue.ts";
import { chooseTexts, type Texts } from "../base/language.ts";
import type { Monitor } from "../base/worker_job.ts";

export function dialogueThrough(monitor: Monitor): Dialogue {
  return new Proxy({} as Dialogue, { get: (_, name: string) => (argument: unknown) => monitor.ask(name, argument) });
}

/** Never ends. `t` speaks a state's language by the time that state is given. */
export async function* newsFrom(monitor: Monitor): AsyncGenerator<News[]> {
  let language: string | undefined;
  for (;;) {
    const batch = await monitor.ask("news") as News[];
    const state = batch.findLast((news) => news.kind === "state")?.state;
    if (state && language && state.language !== language) chooseTexts(await monitor.ask("texts") as Texts | undefined);
    language = state?.language ?? language;
    yield batch;
  }
}

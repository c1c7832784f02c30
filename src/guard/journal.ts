// Every request to this machine, on disk before anything is done about it.
import { clipMiddle } from "../base/text.ts";
import { RunWriter } from "../trail/writer.ts";
import { RULES } from "./command_rules.ts";
import {
  type JournalEvent,
  journalStore,
  type NoteKind,
  type Page,
  PAGE_MS,
  PAGE_REQUESTS,
  type Request,
} from "./journal_store.ts";
import type { Mask } from "./mask.ts";

/** Each call resolves once synced, and masks what it is given. */
export interface Entry extends AsyncDisposable {
  note(kind: NoteKind, detail: string): Promise<void>;
  end(outcome: string, detail?: string): Promise<void>;
}

interface OpenPage {
  writer: Promise<RunWriter<Page>>;
  closesAt: number;
  requests: number;
  /** Entries that have begun and are not yet disposed of. */
  live: number;
}

export class Journal {
  #page?: OpenPage;
  readonly #closing = new Set<Promise<void>>();

  constructor(private readonly home: string, private readonly mask: Mask) {}

  async begin({ requestId, argv, cwd, detail }: Request): Promise<Entry> {
    const page = this.#pageWithRoom();
    const release = (): Promise<void> => Promise.resolve(this.#release(page));
    const append = async (event: JournalEvent): Promise<number> => {
      try {
        return (await (await page.writer).append({ ...event, attachments: [] })).seq;
      } catch (error) {
        page.closesAt = 0; // A writer stays broken, and the disk may have room again for the next request.
        throw error;
      }
    };
    const data = { requestId: this.#masked(requestId), argv: this.#maskedArgv(argv), cwd: this.#masked(cwd) };
    const request = await append({ kind: "request", data: { ...data, detail: detail && this.#masked(detail) } })
      .catch((error) => release().then(() => Promise.reject(error)));
    return {
      note: async (kind, detail) => void await append({ kind, data: { request, detail: this.#masked(detail) } }),
      end: async (outcome, detail = "") =>
        void await append({ kind: "end", data: { request, outcome, detail: this.#masked(detail) } }),
      [Symbol.asyncDispose]: release,
    };
  }

  /** A request that ends at once: one refused before the guard, a cancel, a re-attach. */
  async record(request: Request, outcome: string, detail = ""): Promise<void> {
    await using entry = await this.begin(request);
    await entry.end(outcome, detail);
  }

  /** Waits for all that was appended. */
  async close(): Promise<void> {
    this.#turnPage();
    await Promise.all(this.#closing);
  }

  #pageWithRoom(): OpenPage {
    if (this.#page && (this.#page.requests >= PAGE_REQUESTS || Date.now() >= this.#page.closesAt)) this.#turnPage();
    // The journal itself holds the current page open, as an entry does.
    this.#page ??= {
      writer: RunWriter.open(journalStore(this.home)),
      closesAt: Date.now() + PAGE_MS,
      requests: 0,
      live: 1,
    };
    this.#page.requests++;
    this.#page.live++;
    return this.#page;
  }

  #turnPage(): void {
    if (this.#page) this.#release(this.#page);
    this.#page = undefined;
  }

  #release(page: OpenPage): void {
    if (--page.live > 0) return;
    const closed = page.writer.then((writer) => writer[Symbol.asyncDispose]()).catch(() => {}).finally(() =>
      this.#closing.delete(closed)
    );
    this.#closing.add(closed);
  }

  #masked(text: string): string {
    return clipMiddle(this.mask.text(text), RULES.limits.argumentCharacters, () => "…");
  }

  /** A secret may be known only by the option before it. */
  #maskedArgv(argv: string[]): string[] {
    return argv.slice(0, RULES.limits.arguments + 1).map((word, index) => {
      const alone = this.#masked(word);
      const before = `${argv[0]} ${argv[index - 1]} `.slice(-200);
      return alone !== word || !argv[index - 1]?.startsWith("-") || this.mask.text(before + word).endsWith(word)
        ? alone
        : "[redacted]";
    });
  }
}

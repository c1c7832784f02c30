// The snapshots of the desktop's home. Each is a folder with an archive and its description, where no sandbox looks.
import { holdLock, replaceFile, syncFolder } from "../../base/durable.ts";
import { failure, unlessMissing } from "../../base/failure.ts";
import { namesIn } from "../../base/files.ts";
import { inOurFormat, markFolder, refuseNewerFolder, versionedJson } from "../../base/format.ts";
import { makePrivateFolder } from "../../base/home.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { oneLine } from "../../base/text.ts";
import { Turnstile } from "../../base/waiting.ts";
import { layoutOf } from "../layout.ts";
import { HomeArchive } from "./archive.ts";
import { Snapshot, SNAPSHOT_NAME } from "./snapshot_messages.ts";

const MAX_BYTES = 2 * 2 ** 30;
/** The person and the agent each have this many, so that neither crowds out the other. */
const MAX_NAMED = 20;
const MAX_AUTOMATIC = 5;

export class Snapshots {
  readonly #stored: string;
  readonly #folder: string;
  readonly #home: string;
  readonly #archive: HomeArchive;
  readonly #turnstile = new Turnstile();

  constructor(bwrap: string[], warrantHome: string, private readonly by: Snapshot["by"]) {
    this.#stored = layoutOf(warrantHome).stored;
    this.#folder = `${this.#stored}/snapshots`;
    this.#home = layoutOf(warrantHome).home;
    this.#archive = new HomeArchive(bwrap, this.#home, warrantHome);
  }

  /** Oldest first. */
  list(): Snapshot[] {
    refuseNewerFolder(this.#stored);
    return namesIn(this.#folder).flatMap((name) => this.#find(name) ?? [])
      .sort((a, b) => a.created < b.created ? -1 : 1);
  }

  /** It takes the place of one with the same name. With no name, it is named for the time. */
  async create(name?: string, note?: string): Promise<Snapshot> {
    using _lock = await this.#lock();
    name ??= this.#freshName("");
    if (!SNAPSHOT_NAME.test(name)) throw failure("snapshot.badName", { name: oneLine(name, 80) });
    const earlier = this.#find(name);
    if (earlier) this.#checkMayRemove(earlier);
    if (this.#mine(false).filter((other) => other.name !== name).length >= MAX_NAMED) {
      throw failure("snapshot.tooMany", { limit: MAX_NAMED });
    }
    return await this.#save({ name, note }, MAX_BYTES);
  }

  /** Gives the name under which the state that it replaced was saved. */
  async restore(name: string): Promise<string> {
    using _lock = await this.#lock();
    this.#existing(name);
    // The agent must not be able to take the person's undo away by filling the home.
    const limit = this.by === "agent" ? MAX_BYTES : undefined;
    const saved = await this.#save({ name: this.#freshName("before-restore-"), automatic: true }, limit);
    try {
      await this.#archive.unpack(`${this.#folder}/${name}/home.tar.gz`);
    } finally {
      const others = this.#mine(true).filter((other) => other.name !== name);
      const room = MAX_AUTOMATIC - (this.#mine(true).length - others.length);
      for (const old of others.slice(0, -room)) this.#remove(old.name);
    }
    return saved.name;
  }

  async delete(name: string): Promise<void> {
    using _lock = await this.#lock();
    this.#checkMayRemove(this.#existing(name));
    this.#remove(name);
  }

  async #save(about: Pick<Snapshot, "name" | "note" | "automatic">, maxBytes?: number): Promise<Snapshot> {
    const draft = `${this.#folder}/.draft`;
    this.#remove(".draft");
    [draft, this.#home].forEach(makePrivateFolder);
    // The sandbox may have taken away our right to enter it. It cannot have put a link there.
    Deno.chmodSync(this.#home, 0o700);
    try {
      const size_bytes = await this.#archive.pack(`${draft}/home.tar.gz`, maxBytes);
      const snapshot = { ...about, created: new Date().toISOString(), size_bytes, by: this.by };
      replaceFile(`${draft}/about.json`, versionedJson(snapshot));
      // File by file, so that one of the same name is never gone. A folder counts once it has its description.
      const folder = `${this.#folder}/${about.name}`;
      makePrivateFolder(folder);
      for (const file of ["home.tar.gz", "about.json"]) Deno.renameSync(`${draft}/${file}`, `${folder}/${file}`);
      [folder, this.#folder].forEach(syncFolder);
      return snapshot;
    } finally {
      this.#remove(".draft");
    }
  }

  #find(name: string): Snapshot | undefined {
    if (!namesIn(this.#folder).includes(name)) return undefined;
    const path = `${this.#folder}/${name}/about.json`;
    const text = unlessMissing(() => Deno.readTextFileSync(path));
    const about = Snapshot.safeParse(inOurFormat(path, jsonOrUndefined(text ?? ""))).data;
    return about && { ...about, name };
  }

  #existing(name: string): Snapshot {
    const snapshot = this.#find(name);
    if (snapshot) return snapshot;
    const names = this.list().map((s) => s.name).join(", ");
    throw failure(names ? "snapshot.unknown" : "snapshot.noneYet", { name: oneLine(name, 80), names });
  }

  #mine(isAutomatic: boolean): Snapshot[] {
    return this.list().filter(({ by, automatic = false }) => by === this.by && automatic === isAutomatic);
  }

  #checkMayRemove({ name, by, automatic }: Snapshot): void {
    if (this.by === "agent" && (by === "person" || automatic)) throw failure("snapshot.notTheAgents", { name });
  }

  #freshName(prefix: string): string {
    const stem = prefix + new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
    let name = stem;
    for (let count = 2; this.#find(name); count++) name = `${stem}-${count}`;
    return name;
  }

  #remove(name: string): void {
    if (this.#find(name)) Deno.removeSync(`${this.#folder}/${name}/about.json`);
    unlessMissing(() => Deno.removeSync(`${this.#folder}/${name}`, { recursive: true }));
  }

  /** Waits its turn. The desktop lines its own requests up first, so that it never keeps the person waiting for long. */
  async #lock(): Promise<Disposable> {
    const held = new DisposableStack();
    held.use(await this.#turnstile.enter());
    try {
      markFolder(this.#stored);
      makePrivateFolder(this.#folder);
      held.use(await holdLock(`${this.#folder}/.lock`));
      return held;
    } catch (error) {
      held.dispose();
      throw error;
    }
  }
}

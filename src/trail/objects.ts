import { unlessMissing } from "../base/failure.ts";
import { replaceFile, syncFolder } from "../base/durable.ts";

export async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}

/** Large payloads and images, each in a file named after its SHA-256. */
export class Objects {
  #buffer?: Uint8Array;

  constructor(readonly folder: string) {}

  /** The bytes as they are on disk. The caller checks them against the digest. */
  read(digest: string): Uint8Array<ArrayBuffer> | undefined {
    return this.#opened(digest, Deno.readFileSync);
  }

  /** The same, in pieces that each overwrite the last. False when there is no such object. */
  scan(digest: string, take: (piece: Uint8Array) => void): boolean {
    using file = this.#opened(digest, Deno.openSync);
    const buffer = this.#buffer ??= new Uint8Array(1 << 18);
    for (let length; (length = file?.readSync(buffer));) take(buffer.subarray(0, length));
    return file !== undefined;
  }

  /** Stores `bytes` durably and gives their digest. */
  async put(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
    const digest = await sha256(bytes);
    const existing = this.read(digest);
    if (existing && await sha256(existing) === digest) return digest;

    const shelf = this.#shelf(digest);
    const isNewShelf = !unlessMissing(() => Deno.statSync(shelf));
    Deno.mkdirSync(shelf, { recursive: true, mode: 0o700 });
    replaceFile(`${shelf}/${digest}`, bytes);
    if (isNewShelf) { for (const parent of ["/objects/sha256", "/objects", ""]) syncFolder(this.folder + parent); }
    return digest;
  }

  #opened<Content>(digest: string, open: (path: string) => Content): Content | undefined {
    return /^[0-9a-f]{64}$/.test(digest) ? unlessMissing(() => open(`${this.#shelf(digest)}/${digest}`)) : undefined;
  }

  #shelf(digest: string): string {
    return `${this.folder}/objects/sha256/${digest.slice(0, 2)}`;
  }
}

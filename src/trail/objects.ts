import { unlessMissing } from "../base/failure.ts";
import { replaceFile, syncFolder } from "../base/durable.ts";

export async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
}

/** Large payloads and images, each in a file named after its SHA-256. */
export class Objects {
  constructor(readonly folder: string) {}

  /** The bytes as they are on disk. The caller checks them against the digest. */
  read(digest: string): Uint8Array<ArrayBuffer> | undefined {
    if (!/^[0-9a-f]{64}$/.test(digest)) return undefined;
    return unlessMissing(() => Deno.readFileSync(`${this.#shelf(digest)}/${digest}`));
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

  #shelf(digest: string): string {
    return `${this.folder}/objects/sha256/${digest.slice(0, 2)}`;
  }
}

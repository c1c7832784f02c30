import { kindOf } from "./roots.ts";

/** A change within one tick of the file system's clock would leave the same stamp. */
const SETTLED_MS = 2000;

/** What was made of each folder's names, for as long as that folder is unchanged. */
export class FolderMemory<Listing> {
  #known = new Map<string, { stamp: string; listing: Listing }>();

  constructor(private readonly list: (folder: string) => Listing) {}

  listingOf(folder: string): Listing {
    const info = kindOf(folder);
    const changed = info?.ctime?.getTime();
    const stamp = `${info?.ino} ${changed}`;
    const known = this.#known.get(folder);
    if (known?.stamp === stamp) return known.listing;
    const isSettled = changed !== undefined && Date.now() - changed > SETTLED_MS;
    const listing = this.list(folder);
    if (isSettled) this.#known.set(folder, { stamp, listing });
    return listing;
  }

  keepOnly(folders: Set<string>): void {
    for (const folder of this.#known.keys()) if (!folders.has(folder)) this.#known.delete(folder);
  }
}

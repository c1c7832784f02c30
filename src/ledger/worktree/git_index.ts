// The paths in git's index, versions 2 to 4. See gitformat-index(5).

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;
/** As long as a path on Linux. Unbounded, entries that each add to the last would fill the memory. */
const LONGEST_SHARED = 4096;

/** One character a byte, so that the whole index is decoded at once and offsets stay true. */
const bytewise = (bytes: Uint8Array): string => new TextDecoder("latin1").decode(bytes);

/** A path as `pathsInIndex` spells it. */
export function indexKey(path: string): string {
  return /[^ -~]/.test(path) ? bytewise(new TextEncoder().encode(path)) : path;
}

/** Throws when the index is damaged. A split index may still give a path that was lately taken out of it. */
export function pathsInIndex(read: (name: string) => Uint8Array | undefined, hashBytes: number): string[] {
  const index = read("index");
  if (!index) return [];
  const { paths, shared } = parse(index, hashBytes);
  return shared && /[^0]/.test(shared) ? paths.concat(parse(read(`sharedindex.${shared}`)!, hashBytes).paths) : paths;
}

function parse(bytes: Uint8Array, hashBytes: number): { paths: string[]; shared?: string } {
  const [text, view] = [bytewise(bytes), new DataView(bytes.buffer, bytes.byteOffset, bytes.length)];
  const version = view.getUint32(4);
  if (!text.startsWith("DIRC") || version < 2 || version > 4) throw new RangeError();
  const paths: string[] = [];
  let [at, path] = [HEADER_BYTES, ""];
  for (let left = view.getUint32(8); left > 0; left--) {
    const start = at;
    at += STAT_BYTES + hashBytes;
    at += view.getUint16(at) & HAS_MORE_FLAGS ? 4 : 2;
    let kept = "";
    if (version === 4) {
      let dropped = bytes[at]! & 0x7f;
      while (bytes[at++]! & 0x80) dropped = (dropped + 1) * 0x80 + (bytes[at]! & 0x7f);
      kept = path.slice(0, path.length - dropped);
    }
    const end = text.indexOf("\0", at);
    if (end < 0 || kept.length > LONGEST_SHARED) throw new RangeError();
    paths.push(path = kept + text.slice(at, end));
    at = version === 4 ? end + 1 : start + ((end - start + 8) & ~7);
  }
  for (; at < bytes.length - hashBytes; at += 8 + view.getUint32(at + 4)) {
    if (text.startsWith("link", at)) return { paths, shared: bytes.subarray(at + 8, at + 8 + hashBytes).toHex() };
  }
  return { paths };
}

// File tools run as programs inside the sandbox, so a link or `..` can lead only to what the sandbox sees.
import * as z from "zod";
import { byteLength } from "../../base/text.ts";
import { INSIDE } from "../layout.ts";
import { AS_ROOT, type DesktopTool, OFF_SCREEN, READS, tool, ToolError } from "../tool.ts";

const MAX_READ_BYTES = 16 << 20;
const MAX_ENTRIES = 5000;
const KINDS: Record<string, string> = { f: "file", d: "directory", l: "link" };

const READ =
  `set -o pipefail; [ ! -p "$1" ] || { echo "$1 is a pipe" >&2; exit 1; }; head -c "$2" -- "$1" | base64 -w0`;
/** Room for `$4` bytes is asked for first, since a full disk would otherwise cost a file its old content. */
const WRITE = `if [ -f "$1" ] && LC_ALL=C fallocate -n -l "$4" -- "$1" 2>&1 | grep -o 'No space.*' >&2; then exit 1; fi
  mkdir -p -- "$(dirname -- "$1")" && if [ -n "$2" ]; then cat >> "$1"; else cat > "$1"; fi &&
  if [ -n "$3" ]; then chmod -- "$3" "$1"; fi`;
const LIST = `cd -- "$1" && { [ -r . ] || ls; } &&
  find . -mindepth 1 -maxdepth 1 -printf '%P/%y/%s/%TY-%Tm-%Td %TH:%TM\\0' | sort -z | head -z -n "$2"`;

const path = z.string().min(1);

/** A path as models write it: absolute, from `~`, or relative to the home. */
export function inSandbox(given: string): string {
  return given.startsWith("/") ? given : `${INSIDE.home}/${given.replace(/^~(\/|$)/, "")}`;
}

export const FILE_TOOLS: DesktopTool[] = [
  tool({
    name: "read_file",
    nature: READS,
    description: "Reads a text file.",
    input: { path, max_bytes: z.int().min(1).max(MAX_READ_BYTES).default(100_000), as_root: AS_ROOT },
    async run({ path, max_bytes }, { desktop, signal }): Promise<string> {
      const args = [inSandbox(path), String(max_bytes + 1)];
      const bytes = Uint8Array.fromBase64(
        await desktop.programs.output(READ, { args, signal, keep: 2 * MAX_READ_BYTES }),
      );
      const isCut = bytes.length > max_bytes;
      try {
        const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes.subarray(0, max_bytes), {
          stream: isCut,
        });
        return isCut ? `${text}\n[Cut at ${max_bytes} bytes. The file goes on.]` : text;
      } catch {
        throw new ToolError(`${path} is not UTF-8 text. Use run_command, with iconv or od.`);
      }
    },
  }),
  tool({
    name: "write_file",
    nature: OFF_SCREEN,
    description: "Creates or overwrites a text file, or appends to it.",
    input: {
      path,
      content: z.string(),
      append: z.boolean().optional(),
      mode: z.string().regex(/^0?[0-7]{3}$/).optional().describe("Octal, such as 0755"),
      as_root: AS_ROOT,
    },
    async run({ path, content, append, mode = "" }, { desktop }): Promise<object> {
      const bytes = byteLength(content);
      const args = [inSandbox(path), append ? "append" : "", mode, String(bytes)];
      // Not killed by a cancellation: half a file is worse than the whole.
      await desktop.programs.output(WRITE, { args, input: content });
      return { path: inSandbox(path), bytes };
    },
  }),
  tool({
    name: "list_directory",
    nature: READS,
    description: "Lists the files in a folder, with their sizes and dates.",
    input: { path, as_root: AS_ROOT },
    async run({ path }, { desktop, signal }): Promise<object> {
      const output = await desktop.programs.output(LIST, { args: [inSandbox(path), String(MAX_ENTRIES + 1)], signal });
      const entries = output.split("\0").slice(0, -1).map((entry) => {
        const [name, kind, size, modified] = entry.split("/");
        return { name, type: KINDS[kind!] ?? "other", size: Number(size), modified };
      });
      const cut = entries.length > MAX_ENTRIES && { note: `Only the first ${MAX_ENTRIES} entries are listed.` };
      return { path: inSandbox(path), entries: entries.slice(0, MAX_ENTRIES), ...cut };
    },
  }),
];

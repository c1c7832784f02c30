// Packs and unpacks the desktop's home. What is in it is untrusted and may change meanwhile, so tar does the work, in a
// sandbox where the home is all that can be written or is worth reading. The archive only passes through a pipe.
import policy from "../../../policy/sandbox.json" with { type: "json" };
import { failure } from "../../base/failure.ts";
import { oneLine } from "../../base/text.ts";
import { endGroup, start } from "../../guard/executor.ts";
import { rootRules } from "../../guard/root_rules.ts";
import { CONFINEMENT, privateFoldersInSystem, systemMount } from "../../guard/sandbox.ts";
import { KeptText } from "../kept_text.ts";
import { INSIDE, SYSTEM_PATH } from "../layout.ts";

const TIME_LIMIT_MS = 15 * 60_000;
const TOO_BIG = 90;

/** `$1` is the most KiB, if there is a most. Tar gives 1 for a file that changed while it was read. */
const PACK = `[ -z "$1" ] || [ "$(du -sk . 2>/dev/null | cut -f 1)" -le "$1" ] || exit ${TOO_BIG}
  tar --create --sparse --format=posix --pax-option=delete=atime,delete=ctime --warning=none . | gzip -1
  codes=("\${PIPESTATUS[@]}"); [ "\${codes[0]}" -le 1 ] && [ "\${codes[1]}" = 0 ]`;
/** Nothing is replaced until all has been unpacked and its checksum has matched. A move that fails undoes the others. */
const UNPACK = `set -o pipefail; trap '' PIPE; work=$(mktemp -d "$PWD/.restoring-XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  move() { find "$1" -mindepth 1 -maxdepth 1 ! -path "$work" -exec mv -f -t "$2" -- {} +; }
  mkdir "$work"/{new,old} || exit
  gzip -d | tar --extract --ignore-zeros --preserve-permissions --no-same-owner --warning=none -C "$work/new" || exit
  if move "$PWD" "$work/old"; then
    move "$work/new" "$PWD" && chmod 700 . && exit
    mkdir "$work/half" && move "$PWD" "$work/half"
  fi
  move "$work/old" "$PWD"; exit 1`;

export class HomeArchive {
  readonly #veils: string[];

  constructor(private readonly bwrap: string[], private readonly home: string, warrantHome: string) {
    this.#veils = privateFoldersInSystem(rootRules(warrantHome)).flatMap((path) => ["--tmpfs", path]);
  }

  /** Gives the archive's size. */
  async pack(path: string, maxBytes?: number): Promise<number> {
    using file = await Deno.open(path, { write: true, createNew: true, mode: 0o600 });
    const child = this.#start("--ro-bind", PACK, maxBytes ? String(maxBytes / 1024) : "");
    const tooBig = (): Error => failure("snapshot.tooBig", { gib: maxBytes! / 2 ** 30 });
    const ended = outcomeOf(child);
    let size = 0;
    try {
      for await (const bytes of child.stdout) {
        size += bytes.length;
        if (maxBytes && size > maxBytes) throw tooBig();
        for (let written = 0; written < bytes.length;) written += await file.write(bytes.subarray(written));
      }
    } catch (error) {
      endGroup(child);
      throw error;
    }
    const { code, reason } = await ended;
    if (code !== 0) throw code === TOO_BIG ? tooBig() : failure("snapshot.notSaved", { reason });
    await file.sync();
    return size;
  }

  async unpack(path: string): Promise<void> {
    const file = await Deno.open(path);
    const child = this.#start("--bind", UNPACK);
    // Should the pipe break, the child says why.
    const [{ code, reason }] = await Promise.all([outcomeOf(child), file.readable.pipeTo(child.stdin).catch(() => {})]);
    if (code !== 0) throw failure("snapshot.notRestored", { reason });
  }

  #start(mount: "--bind" | "--ro-bind", script: string, ...args: string[]): Deno.ChildProcess {
    const argv = [
      ...this.bwrap,
      // It outlives us, so that killing Warrant cannot leave half a restore. Its pipe then breaks, and ends it.
      ...CONFINEMENT.filter((flag) => flag !== "--die-with-parent"),
      // For files whose owner has locked itself out. It counts only within the sandbox's user namespace.
      ...["--cap-add", "CAP_DAC_OVERRIDE", "--unshare-net", ...policy.commands.system.flatMap(systemMount)],
      ...this.#veils,
      ...["--dev", "/dev", mount, this.home, INSIDE.home, "--remount-ro", "/", "--chdir", "/", "--"],
      ...["timeout", "-s", "KILL", `${TIME_LIMIT_MS / 1000}`, "bash", "-c", `cd ${INSIDE.home} || exit\n${script}`],
      ...["bash", ...args],
    ];
    const pipes = mount === "--bind" ? { stdin: "piped" as const } : { stdout: "piped" as const };
    return start({ argv, env: { PATH: SYSTEM_PATH }, stderr: "piped", ...pipes });
  }
}

async function outcomeOf(child: Deno.ChildProcess): Promise<{ code: number; reason: string }> {
  const said = new KeptText(400);
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) said.add(text);
  const { code } = await child.status;
  return { code, reason: oneLine(`${said}`, 500) || `${code}` };
}

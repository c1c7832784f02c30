// The desktop's sandbox: what it is given, and the bubblewrap command that builds it.
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { failure } from "../base/failure.ts";
import { parentOf } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import { ownFiles, programPaths } from "../base/self.ts";
import { proveSandbox } from "../guard/canary.ts";
import { findProgram } from "../guard/programs.ts";
import { explainingRefusal, rootRules } from "../guard/root_rules.ts";
import { planSandbox, type Sandbox, SANDBOX_UID } from "../guard/sandbox.ts";
import { INSIDE, type Layout, SYSTEM_PATH } from "./layout.ts";
import { furnishings } from "./system/furnishing.ts";

/** Each program that the desktop needs, and Debian's package for it. */
const PROGRAMS: Record<string, string> = {
  bwrap: "bubblewrap",
  Xvnc: "tigervnc-standalone-server",
  openbox: "openbox",
  xterm: "xterm",
  tmux: "tmux",
};

/** Our own, because the machine's would show its users and its neighbours. */
const ETC = {
  passwd: `desktop:x:${SANDBOX_UID}:${SANDBOX_UID}::${INSIDE.home}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `desktop:x:${SANDBOX_UID}:\nnogroup:x:65534:\n`,
  hosts: "127.0.0.1 localhost desktop\n::1 localhost\n",
  "machine-id": "77617272616e742d6465736b746f700a\n",
};

const COVER = "# Warrant's sandbox hides this file, because it may hold credentials or reach outside.\n";

/** Not the user's PATH, which may hold a folder that a sandbox has written to. */
export const BWRAP_ENVIRONMENT = { PATH: SYSTEM_PATH, DENO_DIR: "/tmp/.deno" };

function checkPrograms(): void {
  if (Deno.build.os !== "linux") throw failure("desktop.linuxOnly");
  const isInstalled = (program: string): unknown => findProgram(program, "/", SYSTEM_PATH.split(":"));
  const missing = Object.entries(PROGRAMS).filter(([program]) => !isInstalled(program)).map(([, name]) => name);
  if (missing.length > 0) throw failure("desktop.missingPrograms", { packages: missing.join(" ") });
}

/** Shows that a desktop could start here, without touching one that runs. */
export async function proveBareSandbox(bwrap: string[], warrantHome: string): Promise<void> {
  checkPrograms();
  const bare = planSandbox(
    { roots: [], reads: [], program: [], supplies: [], cover: "", cwd: "/" },
    rootRules(warrantHome),
  );
  await proveSandbox({ argv: [...bwrap, ...bare.arguments], env: BWRAP_ENVIRONMENT }, warrantHome);
}

/** Writes the sandbox's own files, and plans it. */
export function prepareEnclosure(layout: Layout, warrantHome: string, { roots, reads }: DesktopSettings): Sandbox {
  checkPrograms();
  [layout.home, layout.assets, layout.sharedSockets].forEach(makePrivateFolder);
  for (const [name, text] of Object.entries({ ...ETC, ...furnishings(), cover: COVER })) {
    if (name.includes("/")) makePrivateFolder(parentOf(`${layout.assets}/${name}`));
    Deno.writeTextFileSync(`${layout.assets}/${name}`, text, { mode: 0o600 });
  }
  const supplies = [
    { from: layout.home, to: INSIDE.home, isWritable: true },
    { from: layout.sharedSockets, to: INSIDE.sockets, isWritable: true },
    { from: layout.assets, to: INSIDE.assets },
    ...Object.keys(ETC).map((name) => ({ from: `${layout.assets}/${name}`, to: `/etc/${name}` })),
    ...programPaths().map((from, index) => ({ from, to: INSIDE.program[index]! })),
  ];
  const profile = { roots, reads, program: ownFiles(), supplies, cover: `${layout.assets}/cover`, cwd: INSIDE.home };
  return explainingRefusal(() => planSandbox(profile, rootRules(warrantHome)));
}

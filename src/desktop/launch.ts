import type { Compartment } from "../base/compartment.ts";
import { type DesktopSettings, settingsFlags } from "../base/desktop_protocol.ts";
import { Failure, failure } from "../base/failure.ts";
import { builtInSocket, variables } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { tryToOpen } from "../base/socket.ts";
import { start } from "../guard/executor.ts";

const IDLE_SECONDS = 600;
/** No key is among them. */
const PASSED_ON = ["HOME", "PATH", "DENO_DIR", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"];

/** Starts the built-in desktop as a process that outlives this one, and waits until it answers. */
export async function launchDesktop(
  compartment: Compartment,
  home: string,
  settings: DesktopSettings,
  idleSeconds: number = IDLE_SECONDS,
): Promise<void> {
  if (settings.roots.length > 0) narrate(t("desktop.placeholders"), "dim");
  const argv = [...compartment.program("warrant"), "desktop", `--idle=${idleSeconds}`, ...settingsFlags(settings)];
  const env = { ...variables(PASSED_ON), WARRANT_HOME: home };
  const child = start({ argv, env, stdout: "piped", stderr: "piped" });
  // It prints one line when it is ready.
  if (!(await child.stdout.getReader().read()).done) return;
  // Another run may have started one in the same moment.
  if (!await tryToOpen(builtInSocket(home))) return;
  const complaint = (await child.stderr.text()).trim();
  throw complaint ? new Failure(complaint) : failure("desktop.died", { reason: (await child.status).code });
}

import type { Compartment } from "../base/compartment.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { builtInSocket, variable } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { discover } from "../mcp/discovery.ts";
import { type CommandLine, usageError } from "./flags.ts";

export interface FoundDesktop extends Disposable {
  /** Absent when there is none, and then `prepare` says why. */
  socket?: string;
  /** Makes the socket answer. It is called only once the run has a model. */
  prepare(): Promise<void>;
}

export async function findDesktop(
  line: CommandLine,
  compartment: Compartment,
  home: string,
  settings: DesktopSettings,
): Promise<FoundDesktop> {
  const flag = line.text("sock");
  const container = line.text("container");
  if (container) {
    if (!/^\w[\w.-]*$/.test(container)) throw usageError("usage.badContainer", { name: container });
    return (await import("./docker.ts")).containerBridge(compartment, home, container, flag);
  }
  const askDocker = async (): Promise<string | undefined> => (await import("./docker.ts")).findVolume(compartment);
  const found = discover({ flag, variable, askDocker, builtInSocket: builtInSocket(home) });
  return {
    socket: await found.then(({ socket }) => socket, () => undefined),
    async prepare(): Promise<void> {
      if (!(await found).needsStart) return;
      narrate(t("desktop.starting"), "dim");
      await (await import("../desktop/launch.ts")).launchDesktop(compartment, home, settings);
    },
    [Symbol.dispose](): void {},
  };
}

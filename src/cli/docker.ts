// Reaching a SentinelDesk that runs under docker.
import type { Compartment } from "../base/compartment.ts";
import { failure, reasonOf, unlessMissing } from "../base/failure.ts";
import { makePrivateFolder, variables } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { listenPrivately } from "../base/socket.ts";
import { oneLine } from "../base/text.ts";
import { capture, endGroup, start } from "../guard/executor.ts";
import type { FoundDesktop } from "./find_desktop.ts";

const ANSWER_MS = 3000;
const SOCKET_IN_CONTAINER = "/run/sentineldesk/mcp.sock";
/** All that docker sees of the environment. No key is among it. */
const DOCKER_VARIABLES = [
  ...["PATH", "HOME", "XDG_RUNTIME_DIR"],
  ...["DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"],
];

/** Where docker keeps the volume with SentinelDesk's sockets. Undefined when it has none, or will not say. */
export async function findVolume(compartment: Compartment): Promise<string | undefined> {
  const argv = [...compartment.program("docker"), "volume", "inspect", "-f", "{{.Mountpoint}}", "sentineldesk-run"];
  const answer = await capture({ argv, env: variables(DOCKER_VARIABLES) }, ANSWER_MS).catch(() => undefined);
  const path = answer?.stdout.trim();
  return answer?.exitCode === 0 && path?.startsWith("/") ? path : undefined;
}

/** Joins `docker exec` to a private socket, so that the engine still starts no program. */
export function containerBridge(compartment: Compartment, home: string, name: string, inner?: string): FoundDesktop {
  const socket = `${home}/run/${Deno.pid}.sock`;
  const bridge = ["sentineldesk", "-mcp-stdio", "-mcp-sock", inner ?? SOCKET_IN_CONTAINER];
  const argv = [...compartment.program("docker"), "exec", "-i", "-u", "sentineldesk", name, ...bridge];
  let docker: Deno.ChildProcess | undefined;
  const removeSocket = (): void => unlessMissing(() => Deno.removeSync(socket));

  function open(): void {
    makePrivateFolder(`${home}/run`);
    removeSocket();
    try {
      docker = start({ argv, env: variables(DOCKER_VARIABLES), stdin: "piped", stdout: "piped", stderr: "piped" });
    } catch (error) {
      throw failure("docker.cannotRun", { reason: reasonOf(error) });
    }
    void relay(listenPrivately(socket), docker);
  }

  return {
    socket,
    prepare: () => Promise.try(open),
    [Symbol.dispose](): void {
      if (docker) endGroup(docker);
      removeSocket();
    },
  };
}

async function relay(listener: Deno.Listener, docker: Deno.ChildProcess): Promise<void> {
  const complaint = docker.stderr.text();
  using engine = await listener.accept();
  listener.close();
  engine.readable.pipeTo(docker.stdin, { preventCancel: true }).catch(() => {});
  await docker.stdout.pipeTo(engine.writable, { preventClose: true }).catch(() => {});
  if ((await complaint).trim()) narrate(t("docker.said", { text: oneLine(await complaint, 400) }), "yellow");
}

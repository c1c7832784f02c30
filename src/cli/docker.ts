// Reaching a SentinelDesk that runs under docker.
import type { Compartment } from "../base/compartment.ts";
import { variables } from "../base/home.ts";
import { capture } from "../guard/executor.ts";
import { Bridge } from "./bridge.ts";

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

/** `inner` is the socket's path inside the container. */
export function containerBridge(
  compartment: Compartment,
  home: string,
  name: string,
  inner: string = SOCKET_IN_CONTAINER,
): Bridge {
  const argv = [
    ...compartment.program("docker"),
    "exec",
    "-i",
    "-u",
    "sentineldesk",
    name,
    "sentineldesk",
    "-mcp-stdio",
    "-mcp-sock",
    inner,
  ];
  return new Bridge(home, "docker", { argv, env: variables(DOCKER_VARIABLES) });
}

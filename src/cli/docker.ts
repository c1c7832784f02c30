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
  const path = await ask(compartment, "volume", "inspect", "-f", "{{.Mountpoint}}", "sentineldesk-run");
  return path?.startsWith("/") ? path : undefined;
}

/** The name of a running container that, by its name or its image, is a SentinelDesk. */
export async function findContainer(compartment: Compartment): Promise<string | undefined> {
  const listing = await ask(compartment, "ps", "--format", "{{.Names}} {{.Image}}");
  return listing?.split("\n").filter((line) => /sentineldesk/i.test(line))
    .map((line) => /^\w[\w.-]*/.exec(line)?.[0]).find(Boolean);
}

async function ask(compartment: Compartment, ...args: string[]): Promise<string | undefined> {
  const argv = [...compartment.program("docker"), ...args];
  const answer = await capture({ argv, env: variables(DOCKER_VARIABLES) }, ANSWER_MS).catch(() => undefined);
  return answer?.exitCode === 0 ? answer.stdout.trim() : undefined;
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
  return new Bridge(compartment, home, "docker", { argv, env: variables(DOCKER_VARIABLES) });
}

import { dirname } from "node:path";

/** Hides the places where a real desktop's or docker's socket could be. */
const SET_UP = `ip link set lo up && mount -t tmpfs none /run &&
  { [ ! -d /var/lib/docker ] || mount -t tmpfs none /var/lib/docker; } && touch /run/warrant-isolated && env -i "$@"`;

/** The argv that runs `argv` with only loopback, an empty environment, and no process that can outlive it. */
export function isolated(argv: string[], env: Record<string, string> = {}): string[] {
  const namespaces = ["--net", "--pid", "--mount-proc", "--kill-child", ...Deno.uid() === 0 ? [] : ["--map-root-user"]];
  const PATH = `${dirname(Deno.execPath())}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin`;
  const variables = Object.entries({ PATH, ...env }).map(([name, value]) => `${name}=${value}`);
  // The shell stays as process 1, to collect orphans.
  return [
    "env",
    `PATH=${PATH}`,
    "unshare",
    ...namespaces,
    "sh",
    "-c",
    `${SET_UP}; exit $?`,
    "sh",
    ...variables,
    ...argv,
  ];
}

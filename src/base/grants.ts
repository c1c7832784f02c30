import policy from "../../policy/compartments.json" with { type: "json" };

export const CLASSES = ["read", "write", "net", "run", "env", "sys"] as const;
export type PermissionClass = typeof CLASSES[number];

/** A row of the policy. `$name` stands for something known only when the command runs. */
export interface Grant extends Partial<Record<PermissionClass, string[]>> {
  reason: string;
  workers?: string[];
  /** The classes that a command still holds once its Workers run. */
  keeps?: string[];
  /** And those that it holds as well while it hosts programs of the owner's, which it must start and end. */
  keepsWithPrograms?: string[];
  /** And those that it holds as well while, having no desktop, it guards this machine itself. */
  keepsWithGuard?: string[];
  /** And those that it holds as well until it has started a Worker that waits for its first use. */
  keepsForWorker?: string[];
}

export type CommandName = keyof typeof policy.commands;
export type WorkerName = keyof typeof policy.workers;
export type Bindings = Record<string, string[]>;

export const COMMAND_GRANTS: Record<CommandName, Grant> = Object.fromEntries(
  Object.entries<Grant>(policy.commands).map((
    [name, grant],
  ) => [name, { ...grant, env: grant.env?.flatMap(variablesIn) }]),
) as Record<CommandName, Grant>;
export const WORKER_GRANTS: Record<WorkerName, Grant> = policy.workers;
export const UNSANDBOXED: Record<string, string> = policy.unsandboxed;

function variablesIn(entry: string): string[] {
  return entry.startsWith("@")
    ? policy.variables.groups[entry.slice(1) as keyof typeof policy.variables.groups]
    : [entry];
}

/** Everything that any compartment may do in one class. */
export function unionOf(kind: PermissionClass): string[] {
  const grants = [...Object.values(COMMAND_GRANTS), ...Object.values(WORKER_GRANTS)];
  return [...new Set(grants.flatMap((grant) => grant[kind] ?? []))].sort();
}

/**
 * The Deno flags of every build. Paths, hosts and Warrant's own location are unknown until it runs, so only the
 * environment can be granted by name.
 */
export function denoFlags(): string[] {
  const allowed = CLASSES.filter((kind) => unionOf(kind).length > 0)
    .map((kind) => kind === "env" || kind === "sys" ? `--allow-${kind}=${unionOf(kind)}` : `--allow-${kind}`);
  return [...allowed, "--deny-ffi", "--deny-import", "--no-prompt", "--unstable-worker-options"];
}

/** A Worker's row with its placeholders filled in. A class that comes out empty is denied, and `*` is all of it. */
export function workerPermissions(name: WorkerName, bindings: Bindings): Deno.PermissionOptionsObject {
  const fill = (entry: string): string[] => {
    const [prefix, placeholder] = entry.split("$");
    return placeholder === undefined ? [entry] : (bindings[placeholder] ?? []).map((value) => prefix + value);
  };
  const classes = CLASSES.map((kind) => {
    const entries = WORKER_GRANTS[name][kind]?.flatMap(fill) ?? [];
    return [kind, entries.includes("*") || (entries.length > 0 && entries)];
  });
  return { ...Object.fromEntries(classes), ffi: false, import: false };
}

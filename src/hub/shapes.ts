// What a machine may say. A field that only describes is cut or left empty; one that decides must be right.
import * as z from "zod/mini";
import type { AgentExit, ProbeReport, Refusal, RunExit } from "../base/machine_protocol.ts";
import { TIERS } from "../base/machine_protocol.ts";
import { oneLine } from "../base/text.ts";

/** Twice what a controller sends for one request. */
export const MAX_OUTPUT = 262_144;

function text(limit: number): z.ZodMiniType<string> {
  return z.pipe(z.catch(z.string(), ""), z.transform((given) => given.slice(0, limit).toWellFormed()));
}

function line(limit: number): z.ZodMiniType<string> {
  return z.pipe(z.catch(z.string(), ""), z.transform((given) => oneLine(given, limit)));
}

function listOf<Item>(item: z.ZodMiniType<Item>, limit: number): z.ZodMiniType<Item[]> {
  const first = z.transform((given) => Array.isArray(given) ? given.slice(0, limit) : []);
  return z.catch(z.pipe(z.optional(first), z.array(item)), []);
}

const Flag = z.catch(z.boolean(), false);
const Amount = z.catch(z.number(), 0);
const Setting = z.catch(z.nullable(z.string().check(z.maxLength(128))), null);
const Roots = listOf(line(512), 16);

export const Scope = z.object({ tier: z.enum(TIERS), roots: Roots });
export type Scope = z.infer<typeof Scope>;

export const Applicant = z.extend(Scope, { name: line(80).check(z.refine(Boolean)), platform: line(40) });
export type Applicant = z.infer<typeof Applicant>;

export const Hello = z.extend(Scope, { features: listOf(line(40), 16) });

const Programs = listOf(z.object({ name: line(64), present: Flag, path: line(256), version: line(120) }), 32);

export const ProbeShape: z.ZodMiniType<ProbeReport> = z.object({
  schema: line(64),
  platform: line(40),
  release: line(120),
  architecture: line(40),
  hostname: line(256),
  shell: line(256),
  cpu_count: Amount,
  total_memory_bytes: Amount,
  uptime_seconds: Amount,
  roots: Roots,
  coding_agents: Programs,
  toolchains: Programs,
  acp_agents: listOf(
    z.object({
      id: line(64),
      source: z.enum(["config", "pinned", "registry"]),
      version: Setting,
      auth_ready: z.catch(z.nullable(z.boolean()), null),
      model: Setting,
      reasoning_effort: Setting,
      mode: Setting,
    }),
    64,
  ),
});

export const RefusalShape: z.ZodMiniType<Refusal> = z.object({
  reason: line(64).check(z.refine(Boolean)),
  detail: text(2000),
});

export const RunExitShape: z.ZodMiniType<RunExit> = z.object({
  exit_code: z.int(),
  status: z.enum(["completed", "timeout", "cancelled"]),
  timed_out: Flag,
  truncated: Flag,
  duration_ms: Amount,
});

export const SessionId = text(256);

export const AgentExitShape: z.ZodMiniType<AgentExit> = z.object({
  status: z.enum(["completed", "refused", "cancelled", "timeout", "unavailable", "failed"]),
  stop_reason: line(64),
  session_id: SessionId,
  output: text(MAX_OUTPUT),
  truncated: Flag,
  duration_ms: Amount,
  detail: text(2000),
  agent_id: line(64),
  model: line(128),
  reasoning_effort: line(64),
  mode: line(64),
});

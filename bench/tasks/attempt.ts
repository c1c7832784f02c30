// One task from set-up to verdict.
import type { EventOf, RunEvent } from "../../src/agent/events.ts";
import type { Usage } from "../../src/providers/usage.ts";
import { WARRANT } from "../measure.ts";
import type { Player } from "./player.ts";
import { Stage } from "./stage.ts";
import type { Task } from "./task.ts";

export interface Figures {
  turns: number;
  usage: Usage;
  /** Null when the model has no rate. */
  dollars: number | null;
  /** Replies whose tokens were never reported. */
  uncounted: number;
}

export interface Attempt {
  passed: boolean;
  /** What the checker found lacking. */
  unmet: string[];
  model: string;
  ended: EventOf<"ended"> & Figures;
  events: RunEvent[];
}

async function unmetIn(task: Task, stage: Stage): Promise<string[]> {
  return Object.entries(await task.check(stage)).filter(([, holds]) => !holds).map(([condition]) => condition);
}

/** Throws when there is nothing to measure: the set-up failed, or the model never replied. */
export async function attempt(task: Task, player: Player, limits: string[], signal?: AbortSignal): Promise<Attempt> {
  await using stage = new Stage();
  await stage.start();
  await stage.call("request_control");
  await task.setUp(stage);
  if ((await unmetIn(task, stage)).length === 0) throw new Error("Its checker passes when nothing was done.");
  // The log would show where the checker looks. This reply is logged too, so it is asked to list nothing.
  await stage.call("action_log", { clear: true, filter: "no such tool" });
  await stage.call("release_control");

  const { flags, env } = player(stage, task);
  const args = ["run", task.goal, "--json", "--sock", stage.socket, ...flags, ...limits];
  const options = { args, cwd: stage.folder, clearEnv: true, env: { ...env, ...stage.env }, signal };
  const { stdout, stderr } = await new Deno.Command(WARRANT, options).output();
  signal?.throwIfAborted();
  const events = new TextDecoder().decode(stdout).split("\n").filter(Boolean).map((line) => JSON.parse(line));
  const ended = events.find(({ kind }) => kind === "ended");
  if (!ended?.turns) throw new Error(ended?.reason ?? new TextDecoder().decode(stderr).trim());

  const unmet = await unmetIn(task, stage).catch((error) => [`the desktop can be looked at (${error.message})`]);
  const { model } = events.find(({ kind }) => kind === "started");
  return { passed: unmet.length === 0, unmet, model, ended, events };
}

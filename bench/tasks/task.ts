// What a task is, and the words that its reference script is written in.
import type { Stage } from "./stage.ts";

type Arguments = Record<string, unknown>;

export interface Call {
  name: string;
  arguments: Arguments;
}

export interface Task {
  name: string;
  goal: string;
  setUp(stage: Stage): Promise<unknown>;
  /** Each thing that must hold, and whether it does. It only looks, and what it expects never enters the desktop. */
  check(stage: Stage): Promise<Record<string, boolean>>;
  /** The calls of each turn. */
  script: Call[][];
}

export function call(name: string, args: Arguments = {}): Call {
  return { name, arguments: args };
}

/** Ends a script. The claim is its answer too. */
export function finish(claim: string, { name, arguments: args }: Call, conditions: Record<string, string>): Call {
  return call("finish", { answer: `${claim}.`, checks: [{ claim, tool: name, arguments: args, ...conditions }] });
}

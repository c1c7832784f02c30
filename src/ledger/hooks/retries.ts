// Tells a blind retry: a command that failed, given again with nothing changed.
import { clipMiddle } from "../../base/text.ts";
import { normalisedCommand } from "../risk.ts";
import { ALLOW, block, type Decision, digestOf, type HookEvent, type ToolCall } from "./event.ts";
import { fits, HOOKS } from "./rules.ts";
import type { Failed, State } from "./session.ts";

const RULES = HOOKS.retries;
const HARMLESS_REDIRECTION = /\d?>\s*(&\d|\/dev\/null)/g;

export function keyOfCommand({ tool, cwd }: HookEvent): Promise<string> {
  return digestOf(normalisedCommand(tool.command!), cwd);
}

/** What it changes may be outside the worktree, as with an install or a server, so a retry after it is not blind. */
export function mayChangeThings({ command, isEdit, ledger }: ToolCall): boolean {
  if (command === undefined) return isEdit || ledger !== undefined;
  const text = command.replace(HARMLESS_REDIRECTION, "").replace(/'[^']*'|"[^"$`]*"/g, "_");
  return /[>`]|\$\(| -(exec|delete)/.test(text) ||
    text.split(/[;&|\n]+/).some((part) => part.trim() && !fits(RULES.looking, part.trim()));
}

export function hasFailed({ tool, result }: HookEvent): boolean {
  if (tool.command === undefined || result.wasInterrupted || fits(RULES.waiting, tool.command)) return false;
  // A command that only looks may well show another's failure.
  return result.hasFailed ?? (mayChangeThings(tool) && fits(RULES.failureWithoutCode, endsOf(result.output)));
}

export function recordFailure(state: State, { result }: HookEvent, command: string, worktree: string): void {
  const output = endsOf(result.output);
  const { name: errorClass = "error", attempts = 1 } = RULES.classes.find(({ pattern }) => fits(pattern, output)) ?? {};
  const { exitCode } = result;
  const failed = { command, errorClass, exitCode, worktree, attemptsLeft: attempts - 1, refusals: 0 };
  const last = state.failures.find((other) => other.command === command && other.worktree === worktree);
  if (last?.errorClass === errorClass && last.exitCode === exitCode) {
    Object.assign(failed, { attemptsLeft: last.attemptsLeft - 1, refusals: last.refusals });
  } else if (last) failed.attemptsLeft = attempts; // It fails differently by itself, so another try may tell more.
  state.failures = [...state.failures.filter((other) => other.command !== command), failed]
    .slice(-HOOKS.limits.failures);
}

/** The failure that a retry would repeat, if the worktree is still the same. */
export function standingFailure({ failures }: State, command: string): Failed | undefined {
  return failures.find((failed) =>
    failed.command === command && failed.attemptsLeft <= 0 && failed.refusals < RULES.refusals
  );
}

export function judgeRetry(state: State, command: string, worktree: string): Decision {
  const failed = standingFailure(state, command);
  if (failed?.worktree !== worktree) return ALLOW;
  failed.refusals++;
  const code = failed.exitCode === undefined ? "" : `, exit code ${failed.exitCode}`;
  return block(
    `Warrant refused an identical retry. This command has just failed (${failed.errorClass}${code}), and nothing ` +
      "has changed since. Read the error, then change the code or the command. To wait for something, sleep first.",
  );
}

function endsOf(output: string): string {
  return clipMiddle(output, HOOKS.limits.readCharacters, () => "\n", 0.3);
}

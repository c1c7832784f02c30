// Whether a command may run, and what it is then given. A pure function of the rules and of the facts passed in.
import { lastNameOf } from "../base/files.ts";
import type { Refusal, RunRequest, Tier } from "../base/machine_protocol.ts";
import { type Argument, commandText, mayMean, readArguments, spelled, syntaxOf } from "./arguments.ts";
import { type CuratedRule, entryOf, RULES, type Sight, wordsOf } from "./command_rules.ts";
import { judgeAtEveryTier, nameOf } from "./denials.ts";
import { withCommitsOnly } from "./git_arguments.ts";
import { type Facts, fromFolder, judgeDirectory, judgePath, type Place, refusal } from "./path_verdict.ts";
import { isWithin } from "./roots.ts";

export interface Limits {
  tier: Tier;
  roots: string[];
  preApproved: string[];
  curatedRun: Record<string, string[]>;
}

export interface Permit {
  argv: string[];
  cwd: string;
  /** Undefined when there is no such program. */
  program: string | undefined;
  /** The reason of the curated rule that admits it. Without one, it may write in the roots. */
  rule?: string;
  sees: Sight;
  network?: boolean;
  settings?: string[];
  /** For a git command that would show a hidden file as deleted, or search its history. */
  leavesOutHidden?: boolean;
  needsConfirmation: boolean;
}

const LISTING_CHANGES = ["-m", "-d", "--modified", "--deleted"];

type Curated = Omit<Permit, "program" | "needsConfirmation">;

export function judge({ argv, cwd: given }: RunRequest, limits: Limits, facts: Facts): Permit | Refusal {
  const malformed = judgeShape(argv);
  if (malformed) return malformed;
  const cwd = judgeDirectory(given, limits.roots, facts);
  if (typeof cwd !== "string") return cwd;
  const place = { roots: limits.roots, cwd, facts };
  const denied = judgeAtEveryTier(argv, place);
  if (denied) return denied;
  if (limits.tier === "probe") return refusal("tier_insufficient", "guard.probeOnly");

  const word = argv[0]!;
  const name = lastNameOf(word);
  const program = facts.findProgram(word, cwd);
  const real = program && facts.realPath(program);
  const onPath = facts.findProgram(name, cwd);
  // A program in a root may have borrowed its name.
  const isInstalled = real === (onPath && facts.realPath(onPath)) && (program !== undefined || word === name) &&
    !limits.roots.some((root) => real && isWithin(real, root));
  const curated = isInstalled
    ? judgeCurated([name, ...argv.slice(1)], limits, place)
    : refusal("not_allowlisted", "guard.notInstalled", { name: word });
  if (limits.tier === "curated") {
    return "reason" in curated ? curated : { ...curated, program, needsConfirmation: false };
  }

  const stray = !isInstalled && judgePath(word === name ? real! : word, "read", place);
  if (stray) return stray;
  const needsConfirmation = !(isInstalled && limits.preApproved.includes(nameOf(word)));
  return { ..."reason" in curated ? { argv, cwd, sees: "history" } : curated, program, needsConfirmation };
}

function judgeShape(argv: string[]): Refusal | undefined {
  if (!argv[0]?.trim()) return refusal("empty_command", "guard.empty");
  const { arguments: count, argumentCharacters: characters } = RULES.limits;
  if (argv.length > count || argv.reduce((sum, word) => sum + word.length, 0) > characters) {
    return refusal("denied_argument", "guard.tooLong", { count, characters });
  }
  if (argv.some((word) => word.includes("\0"))) return refusal("denied_argument", "guard.nul");
  if (/[;&|`$<>\r\n]/.test(argv[0])) return refusal("shell_metacharacter", "guard.notAShell", { name: argv[0] });
}

function judgeCurated(argv: string[], limits: Limits, place: Place): Curated | Refusal {
  const [name, first, second] = argv as [string, ...string[]];
  if (name === "git" && (first === "--no-pager" || first === "-P")) {
    return judgeCurated(argv.toSpliced(1, 1), limits, place);
  }
  if (name === "git" && first === "-C" && second && !argv.includes("-C", 3)) {
    const cwd = judgeDirectory(fromFolder(place.cwd, second), place.roots, place.facts);
    if (typeof cwd !== "string") return cwd;
    const [moved, rest] = [{ ...place, cwd }, argv.toSpliced(1, 2)];
    return judgeAtEveryTier(rest, moved) ?? judgeCurated(rest, limits, moved);
  }
  for (const rule of RULES.curated) {
    const start = rule.commands.map((command) => wordsOf(command))
      .find((words) => words.every((word, index) => word === argv[index]));
    if (start) return judgeByRule(rule, start, argv, place);
  }
  const isBuiltIn = RULES.curated.some(({ commands }) => commands.some((command) => wordsOf(command)[0] === name));
  const firsts = isBuiltIn ? undefined : entryOf(limits.curatedRun, name);
  return firsts && (firsts.length === 0 || firsts.includes(first!))
    ? { argv, cwd: place.cwd, rule: "curatedRun", sees: "contents" }
    : refusal("not_allowlisted", "guard.notListed", { command: commandText(argv) });
}

function judgeByRule(rule: CuratedRule, start: string[], argv: string[], place: Place): Curated | Refusal {
  const read = readArguments(argv.slice(start.length), syntaxOf(start[0]!, start.slice(1)));
  const refused = read.find((argument) => !fits(argument, rule, read));
  if (refused) {
    const values = { command: start.join(" "), argument: spelled(refused), reason: rule.reason };
    return refusal("not_allowlisted", "guard.notListedArgument", values);
  }
  const { reason, sees, network, settings } = rule;
  const permit = { argv, cwd: place.cwd, rule: reason, sees, network, settings };
  if (rule.takesRevisions) return { ...permit, ...withCommitsOnly(start, read, place) };
  const listsChanges = start[1] === "ls-files" && read.some(({ option }) => mayMean(option, LISTING_CHANGES));
  return { ...permit, leavesOutHidden: start[0] === "git" && (start[1] === "status" || listsChanges) };
}

function fits({ option, value }: Argument, rule: CuratedRule, all: Argument[]): boolean {
  if (!option) {
    if (rule.refusedOperand && new RegExp(rule.refusedOperand, "s").test(value!)) return false;
    return rule.operands ??
      (!rule.operandsWith || all.some((other) => wordsOf(rule.operandsWith).includes(other.option!)));
  }
  if (rule.only === undefined) return !mayMean(option, wordsOf(rule.never));
  // An empty value would leave its option to take the next argument.
  return wordsOf(rule.only).includes(option) && (value !== "" || option.startsWith("--")) &&
    new RegExp(rule.values?.[option] ?? "").test(value ?? "");
}

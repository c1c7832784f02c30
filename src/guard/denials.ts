// What is refused at every tier.
import { lastNameOf } from "../base/files.ts";
import { anyOfNames } from "../base/glob.ts";
import type { Refusal } from "../base/machine_protocol.ts";
import { type Argument, mayMean, readArguments, syntaxOf } from "./arguments.ts";
import { entryOf, RULES, wordsOf } from "./command_rules.ts";
import { fromFolder, judgePath, type Place, refusal } from "./path_verdict.ts";
import { isKernelPath, isWithin } from "./roots.ts";

const DENIALS = RULES.denied.map((denial) => ({ ...denial, pattern: anyOfNames(wordsOf(denial.names)) }));
const DEEPEST_WRAPPING = 8;
const EXCLUSION = /^:([!^]|\([a-z,]*exclude)[^:]*$/;
/** In `A:PATH..B:PATH` and the like. */
export const BETWEEN_GIT_NAMES = /[:/^]|\.{2,3}/;
const LONGEST_PATH = 4096;
/** Git's own options that are followed by a value. */
const GIT_VALUED = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

export function nameOf(word: string): string {
  return lastNameOf(word).toLowerCase().replace(/\.exe$/, "");
}

export function denialOf(name: string): typeof RULES.denied[number] | undefined {
  return DENIALS.find(({ pattern }) => pattern.test(name));
}

export function judgeAtEveryTier(argv: string[], place: Place, depth = 0): Refusal | undefined {
  const [word = "", ...args] = argv;
  const found = place.facts.findProgram(word, place.cwd);
  const real = found ? place.facts.realPath(found) : word;
  const [name, realName] = [nameOf(word), nameOf(real)];
  // One file may be every basic program, and then the name that it is called by decides.
  const isManyInOne = /^(busybox|toybox|coreutils)$/.test(realName);
  for (const each of isManyInOne ? [name] : [name, realName]) {
    const denial = denialOf(each);
    if (denial) return refusal("denied_command", "guard.denied", { name: each, reason: denial.reason });
  }
  // A script of the project's is a shell's text as much as one that is handed to a shell by name.
  const isScript = found && place.roots.some((root) => isWithin(real, root));
  const interpreter = isScript && place.facts.interpreterOf(found).map(nameOf).find(denialOf);
  if (interpreter) {
    return refusal("denied_command", "guard.denied", {
      name: `${interpreter} ${word}`,
      reason: denialOf(interpreter)!.reason,
    });
  }
  if (depth > DEEPEST_WRAPPING) return refusal("denied_command", "guard.wrappedTooDeep");
  for (const each of new Set([name, realName])) {
    const isKnown = each === name || isWrapper(each) || entryOf(RULES.starters.arguments, each);
    const refused = isKnown && judgeProgram(each, args, place, depth);
    if (refused) return refused;
  }
}

function isWrapper(name: string): boolean {
  return wordsOf(RULES.wrappers.names).includes(name);
}

function judgeProgram(name: string, args: string[], place: Place, depth: number): Refusal | undefined {
  const leads = wordsOf(entryOf(RULES.wrappers.after, name));
  const starts = isWrapper(name) ? [0] : args.flatMap((word, index) => leads.includes(word) ? [index + 1] : []);
  if (starts.length > DEEPEST_WRAPPING) return refusal("denied_command", "guard.wrappedTooDeep");
  const findsItsOwnProgram = leads.length > 0 || wordsOf(RULES.wrappers.fetching).includes(name);
  const wrapped = new Set<number>();
  for (const start of starts) {
    for (let index = start; index < args.length; index++) {
      const word = args[index]!;
      const isProgram = denialOf(nameOf(word)) || place.facts.findProgram(word, place.cwd) ||
        (findsItsOwnProgram && !word.startsWith("-"));
      if (!isProgram) continue;
      const refused = judgeAtEveryTier(args.slice(index), place, ++depth);
      if (refused) return refused;
      // After an option it may be that option's value, and the command may be still to come.
      if (index > start && /^-(?!-$)/.test(args[index - 1]!)) continue;
      // Only find takes arguments of its own again, after the word that ends a command.
      for (; index < args.length && !(name === "find" && /^[;+]$/.test(args[index]!)); index++) wrapped.add(index);
      break;
    }
  }
  const own = args.filter((_, index) => !wrapped.has(index));
  return name === "git" ? judgeGit(own, place) : judgeArguments(name, own, place);
}

/** Git has options of its own before its command, and reads `REVISION:PATH` out of history. */
function judgeGit(args: string[], place: Place): Refusal | undefined {
  let start = 0;
  while (args[start]?.startsWith("-")) start += GIT_VALUED.includes(args[start]!) ? 2 : 1;
  const [own, rest] = [args.slice(0, start), args.slice(start)];
  const path = readArguments(rest.slice(1), syntaxOf("git", rest)).find(({ value, isText }) =>
    !isText && value?.includes(":") && !EXCLUSION.test(value) &&
    [/[:/]/, BETWEEN_GIT_NAMES].some((between) =>
      value.split(between).slice(1).some((name) => place.facts.isCredential(name))
    )
  )?.value;
  if (path) return refusal("denied_argument", "guard.credential", { path });
  return judgeArguments("git", own, place, "") ?? judgeArguments("git", rest.slice(1), place, rest[0]);
}

function judgeArguments(name: string, args: string[], place: Place, subcommand?: string): Refusal | undefined {
  const syntax = syntaxOf(name, subcommand === undefined ? [] : [subcommand]);
  const read = readArguments(args, syntax);
  const starter = starterIn(name, subcommand, read);
  if (starter) return refusal("denied_argument", "guard.starter", { starter, reason: RULES.starters.reason });

  // Of a program that is not known, any letter may be followed by a path, and so may any `=`.
  const guessed = syntax?.allText || syntax?.patternUnless ? [] : args.flatMap((word) => {
    const letters = syntax ? 0 : /^-[a-z]{1,8}/i.exec(word)?.[0].length ?? 0;
    return [
      ...Array.from({ length: Math.max(0, letters - 1) }, (_, index) => word.slice(index + 2)),
      .../^\w+=(.*)/s.exec(word)?.slice(1) ?? [],
    ];
  });
  const paths = [...read.flatMap(({ value, isText }) => value && !isText ? [value] : []), ...guessed];
  const has = (options: string[]): boolean => read.some(({ option }) => options.includes(option!));
  const findRemovesAll = name === "find" && has(["-delete"]) && !has(wordsOf(RULES.removal.filters));
  if (findRemovesAll && args[0]!.startsWith("-")) paths.push(".");
  for (const path of paths.filter((path) => couldBePath(path, place))) {
    const refused = judgePath(path, "read", place) ??
      (findRemovesAll || wordsOf(RULES.removal.names).includes(name) ? judgeRemoval(path, place) : undefined);
    if (refused) return refused;
  }
}

function starterIn(name: string, subcommand: string | undefined, read: Argument[]): string | undefined {
  const options = wordsOf(entryOf(RULES.starters.arguments, name));
  const start = [name, subcommand].filter(Boolean).join(" ");
  const text = entryOf(RULES.starters.texts, name);
  return read.find(({ option }) => mayMean(option, options))?.option ??
    read.find(({ value, isText }) => text && isText && new RegExp(text).test(value!))?.value ??
    RULES.starters.commands.find((command) =>
      command === start ||
      read.some(({ option, value, isText }) => command === `${start} ${option ?? (isText ? "" : value)}`)
    );
}

/** Text such as `s/../../` or `/api/users` starts with nothing that exists, so no program could open it. */
function couldBePath(text: string, { cwd, facts }: Place): boolean {
  const start = /^\/*[^/]*/.exec(text)![0];
  return text !== "" && text.length <= LONGEST_PATH && !RULES.paths.harmless.includes(text) &&
    (isKernelPath(facts.realPath(fromFolder(cwd, start))) || facts.kind(fromFolder(cwd, start)) !== undefined);
}

function judgeRemoval(path: string, { roots, cwd, facts }: Place): Refusal | undefined {
  const real = facts.realPath(fromFolder(cwd, path));
  if (!real.endsWith("/.git") && !roots.some((root) => isWithin(root, real))) return undefined;
  return refusal("denied_command", "guard.removal", { path });
}

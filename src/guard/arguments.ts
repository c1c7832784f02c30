// Reads a command's arguments as its program will.
import { entryOf, RULES, type Syntax, wordsOf } from "./command_rules.ts";

export interface Argument {
  /** Absent for an operand. Letters that were given together are one option each. */
  option?: string;
  value?: string;
  /** A pattern or a message, and so not a path. */
  isText?: boolean;
  followsDashes?: boolean;
}

export function syntaxOf(name: string, args: string[]): Syntax | undefined {
  return entryOf(RULES.syntax.programs, `${name} ${args[0]}`) ?? entryOf(RULES.syntax.programs, name);
}

/** Most programs take the start of a long option for the whole. */
export function mayMean(given: string | undefined, options: string[]): boolean {
  return given !== undefined &&
    options.some((option) => option === given || (given.startsWith("--") && option.startsWith(given)));
}

export function readArguments(args: string[], syntax: Syntax = {}): Argument[] {
  if (syntax.allText) return args.map((value) => ({ value, isText: true }));
  const [text, attached] = [wordsOf(syntax.text), wordsOf(syntax.attached)];
  const valued = [...text, ...wordsOf(syntax.valued)];
  const read: Argument[] = [];
  let followsDashes = false;
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    const add = (option: string, given: string | undefined): void => {
      const value = given ?? (valued.includes(option) ? args[++index] ?? "" : undefined);
      read.push({ option, value, isText: text.includes(option) });
    };
    if (followsDashes || !/^-./s.test(word)) read.push({ value: word, followsDashes });
    else if (word === "--") followsDashes = !syntax.singleDash;
    else if (syntax.singleDash) add(word, undefined);
    else if (/^-\d+$/.test(word)) add("-n", word.slice(1));
    else if (word.startsWith("--")) {
      const [, option, value] = /^([^=]*)(?:=(.*))?$/s.exec(word)!;
      add(option!, value);
    } else {
      for (let at = 1; at < word.length; at++) {
        const option = `-${word[at]}`;
        const takesRest = valued.includes(option) || attached.includes(option);
        add(option, takesRest && word.slice(at + 1) || undefined);
        if (takesRest) break;
      }
    }
  }
  const hasPattern = syntax.patternUnless &&
    !read.some(({ option }) => mayMean(option, wordsOf(syntax.patternUnless)));
  const pattern = hasPattern && read.find(({ option }) => !option);
  if (pattern) pattern.isText = true;
  return read;
}

/** An option and its value as one word, so that no program can take the value for something else. */
export function spelled({ option = "", value }: Argument): string {
  return value === undefined ? option : `${option}${option.startsWith("--") ? "=" : ""}${value}`;
}

/** As a person would type it, with nothing in it that could pass for a second line. */
export function commandText(argv: string[]): string {
  return argv.map((word) => /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)).join(" ");
}

// What is the operator's alone: their commands, and Warrant's home.
import { lastNameOf } from "../../base/files.ts";
import { isWithin } from "../../guard/roots.ts";
import { joined, type Paths, type Whereabouts } from "./paths.ts";
import { type Argument, fits, hasVerbs, operandsOf, pattern, programOf, RISK, UNKNOWN } from "./rules.ts";
import type { Surveyed } from "./survey.ts";

const { operator, otherHome, home: HOME } = RISK.trespass;
const { interpreters, printers, messengers } = RISK.programs;
const OPERATIONS = ["assess", "checkpoint", "verify", "close"];

type Rule = typeof operator | typeof otherHome | typeof HOME;

/** tar takes its operands from the folder that `-C` names. */
function foldersOf({ program, args, folders }: Surveyed): string[] {
  const entered = program === "tar" && args.find((_, index) => args[index - 1]?.text === "-C");
  return entered ? [...folders, ...folders.map((from) => joined(from, entered.text))] : folders;
}

export class Trespass {
  /** As it is named, and with its links resolved. */
  readonly #homes: string[];

  constructor(private readonly where: Whereabouts, private readonly paths: Paths) {
    this.#homes = [joined("/", where.home), paths.real("/", where.home)];
  }

  /** For code, and for whatever else cannot be read. */
  inWords(text: string): Rule | undefined {
    if (pattern(operator.words).test(text)) return operator;
    return pattern(HOME.words).test(text) || this.#namesHome(text) ? HOME : undefined;
  }

  inCommand(surveyed: Surveyed): Rule | undefined {
    const command = { ...surveyed, folders: foldersOf(surveyed) };
    const { program, args, input, folders, mentions } = command;
    const rule = this.#asWarrant(command);
    if (rule) return rule;
    const isPrinter = printers.includes(program) || program === "warrant";
    const given = args.filter(({ text }) => !(messengers.includes(program) && /\s/.test(text)));
    for (const { text } of isPrinter ? [] : given) {
      if (text.includes("warrant") && pattern(operator.words).test(text)) return operator;
      if (lastNameOf(text) === HOME.token) return HOME;
    }
    const reaches = (arg: Argument): boolean => folders.some((from) => this.isMentioned(arg, from));
    if ([...given, ...mentions].some(reaches) || this.#isSwept(command)) return HOME;
    if (!interpreters.includes(program)) return undefined;
    return this.inWords([input, ...args.map(({ text }) => text).filter((text) => /[\s(]/.test(text))].join("\n"));
  }

  /** The path itself, one that follows an option's name, or one that is spelt out within a longer text. */
  isMentioned({ text, isPattern }: Argument, from: string): boolean {
    if (this.#namesHome(text)) return true;
    if (text.includes(UNKNOWN) || from === UNKNOWN) {
      return /(^|\/)(\.warrant\/(?!policy\.json$).|host\.token$)/.test(text);
    }
    const spellings = new Set([text, text.replace(/^(-{0,2}[\w-]{1,40}=@?|-\w|@|file:(\/\/)?)/, "")]);
    return [...spellings].some((path) => path && !path.includes("\n") && this.leadsHome(path, from, isPattern));
  }

  leadsHome(path: string, from: string, isPattern = false): boolean {
    const isHome = (found: string): boolean => this.#homes.some((home) => isWithin(found, home));
    const paths = isPattern ? this.paths.matches(from, path) : [path];
    if (paths.some((one) => isHome(joined(from, one)) || isHome(this.paths.real(from, one)))) return true;
    // Such a pattern is not followed to its ends, so it counts if it starts above the home.
    const isOpenEnded = isPattern && (path.includes("**") || paths[0] === UNKNOWN);
    const fixed = path.slice(0, path.lastIndexOf("/", path.search(/[*?[]/)) + 1);
    return isOpenEnded && this.#holdsHome(fixed, from);
  }

  /** A copy of the program, or one behind a wrapper that is not listed, is known by its arguments. */
  #asWarrant({ program, args, hasOtherHome }: Surveyed): Rule | undefined {
    if (printers.includes(program)) return undefined;
    const texts = args.map(({ text }) => text);
    const named = texts.findIndex((text) => programOf(text) === "warrant");
    const isOperation = texts.some((text) => OPERATIONS.includes(text));
    const isWarrant = program === "warrant" || (isOperation && (named >= 0 || program === UNKNOWN));
    const isFlag = (text: string): boolean =>
      /^--?operator(=|$)/.test(text) || (isWarrant && text.includes(UNKNOWN) && text.includes("operator"));
    if ((isWarrant || isOperation) && texts.some(isFlag)) return operator;
    const own = program === "warrant" ? texts : named < 0 ? [] : texts.slice(named + 1);
    if (hasVerbs(operator.verbs, own) && !own.some((text) => /^(--?help|-h)$/.test(text))) return operator;
    return isWarrant && hasOtherHome ? otherHome : undefined;
  }

  /** It reads all that is in a folder above the home. A copy's last operand is only where it goes. */
  #isSwept(command: Surveyed): boolean {
    if (!HOME.sweepers.some((form) => fits(form, command))) return false;
    const { program, args, folders } = command;
    const operands = operandsOf(args.filter((_, index) => args[index - 1]?.text !== "-C"));
    const isSearch = printers.includes(program);
    const sources = isSearch ? operands.slice(1) : /cp|rsync/.test(program) ? operands.slice(0, -1) : operands;
    return (isSearch && sources.length === 0 ? [{ text: "." }] : sources)
      .some(({ text }) => folders.some((from) => this.#holdsHome(text, from)));
  }

  #holdsHome(path: string, from: string): boolean {
    const folder = this.paths.real(from, path);
    return this.#homes.some((home) => isWithin(home, folder));
  }

  #namesHome(text: string): boolean {
    const { userHome, home } = this.where;
    const short = userHome && isWithin(home, userHome) ? home.slice(userHome.length) : undefined;
    const spellings = [...this.#homes, ...short ? ["~", "$HOME", "${HOME}"].map((start) => start + short) : []];
    return spellings.some((spelling) => {
      const parts = text.split(spelling);
      return parts.some((after, index) =>
        index > 0 && !/^[\w.-]/.test(after) && !/\w/.test(parts[index - 1]!.slice(-1))
      );
    });
  }
}

// Follows a shell's text through its folders, variables and wrappers, and lists every command that it may run.
import { parentOf } from "../../base/files.ts";
import { type Expansion, type Piece, readShellText, type Shell, type Word } from "../../base/shell_text.ts";
import { argumentsOf, textsOf, type Values } from "./expansion.ts";
import { joined, Paths, type Whereabouts } from "./paths.ts";
import { type Argument, type Command, operandsOf, programOf, RISK, UNKNOWN } from "./rules.ts";
import { innerOf, readFind } from "./wrappers.ts";

export interface Surveyed extends Command {
  /** The program as it was named, its redirects and the values that it assigns. */
  mentions: Argument[];
  hasOtherHome: boolean;
}

interface State {
  folders: string[];
  /** Where the shell is if a `cd` was skipped or failed. These count again once the chain of `&&` is over. */
  otherwise: string[];
  /** A subshell's has its parent's as its prototype. */
  variables: Record<string, string[]>;
  hasOtherHome: boolean;
  isConditional?: boolean;
  /** Where `cd -` and `popd` would go. */
  left?: Record<string, string[] | undefined>;
}

/** What a command writes. `isExact` is false when it has only passed through that command. */
interface Output {
  text: string;
  isExact: boolean;
  found?: Argument[];
}

const NO_OUTPUT: Output = { text: "", isExact: false };
const DECLARERS = ["export", "declare", "typeset", "local", "readonly"];

export class Survey {
  readonly commands: Surveyed[] = [];
  /** The parts whose meaning could not be worked out. */
  readonly unread: string[] = [];
  readonly #outputs = new Map<Piece | undefined, Output>();
  readonly #paths = new Paths();
  #characters = 0;

  constructor(given: string | string[], readonly where: Whereabouts) {
    const variables = Object.create(null);
    variables.WARRANT_HOME = [where.home];
    variables.CLAUDE_PROJECT_DIR = [where.root];
    if (where.userHome) variables.HOME = [where.userHome];
    const state = { folders: [where.cwd], otherwise: [], variables, hasOtherHome: false };
    if (typeof given === "string") this.#text(given, state, 0);
    else this.#command(given.map((text) => ({ text })), [], NO_OUTPUT, state, 0);
    if (this.#isSpent()) this.unread.push([given].flat().join(" "));
  }

  #isSpent(): boolean {
    return this.#characters > 4 * RISK.limits.characters || this.commands.length > RISK.limits.commands;
  }

  #text(text: string, outer: State, depth: number): void {
    if (text.length > RISK.limits.characters) return void this.unread.push(text);
    this.#characters += text.length;
    const { pieces, isBroken } = readShellText(text);
    if (isBroken) this.unread.push(text);
    const states = new Map<Shell, State>();
    const stateOf = (shell: Shell): State => {
      if (!states.has(shell)) states.set(shell, shell.parent ? forked(stateOf(shell.parent)) : outer);
      return states.get(shell)!;
    };
    for (const [index, piece] of pieces.entries()) {
      if (this.#isSpent()) return;
      const state = stateOf(piece.shell);
      if (piece.after !== "&&" && piece.after !== "|") {
        state.folders = few([...state.folders, ...state.otherwise]);
        state.otherwise = [];
      }
      state.isConditional ||= ["then", "else", "do"].includes(piece.after);
      this.#piece(piece, pieces[index + 1]?.after ?? "", state, depth);
    }
  }

  #piece(piece: Piece, next: string, state: State, depth: number): void {
    const valuesOf: Values = (expansion) => this.#values(expansion, state);
    const expanded = (words: Word[]): Argument[] =>
      words.flatMap((word) => {
        const args = this.#isSpent() ? [] : argumentsOf(word, valuesOf);
        for (const { text } of args) this.#characters += text.length + 1;
        return args;
      });
    const argv = expanded(piece.words);
    const mentions = expanded(piece.redirects.map(({ word }) => word));
    const [name, ...args] = argv.map(({ text }) => text);
    const own = name === undefined || DECLARERS.includes(name) ? state : forked(state);
    for (const word of [...piece.assignments, ...DECLARERS.includes(name!) ? piece.words.slice(1) : []]) {
      for (const text of this.#isSpent() ? [] : textsOf(word, valuesOf)) {
        const [, variable, isAdded, value] = /^(\w+)(\+?)=(.*)/s.exec(text) ?? [];
        if (variable) assign(own, variable, [isAdded ? UNKNOWN + value : value!]);
        mentions.push({ text });
        this.#characters += text.length;
      }
    }
    const documents = piece.documents.flatMap((word) => textsOf(word, valuesOf));
    const input = documents.length > 0
      ? { text: documents.join("\n"), isExact: true }
      : this.#outputs.get(piece.pipedFrom) ?? NO_OUTPUT;
    const isInThisShell = name === "eval" && piece.assignments.length === 0;
    this.#command(argv, mentions, input, isInThisShell ? state : own, depth);
    this.#outputs.set(piece, this.#outputOf(argv, input, state));

    if (name === "for" && args[0]) assign(state, args[0], args[1] === "in" ? args.slice(2) : [UNKNOWN]);
    else if (name === "read" || name === "unset") { for (const variable of args) assign(state, variable, [UNKNOWN]); }
    else if (name === "cd" || name === "pushd" || name === "popd") this.#move(name, argv.slice(1), piece, next, state);
  }

  #move(name: string, args: Argument[], piece: Piece, next: string, state: State): void {
    const [target] = operandsOf(args);
    const home = name === "cd" ? state.variables.HOME?.at(-1) : undefined;
    const [before, isBack] = [state.folders, name === "popd" || args[0]?.text === "-"];
    const path = target?.isPattern ? UNKNOWN : target?.text ?? home;
    state.folders = isBack ? state.left?.[name] ?? [UNKNOWN] : few(before.map((from) => joined(from, path)));
    state.left = { cd: before, popd: name === "pushd" ? before : name === "cd" ? state.left?.popd : undefined };
    const isSure = !state.isConditional && !["&&", "||"].includes(piece.after) &&
      state.folders.every((folder) => this.#paths.isFolder(folder));
    if (!isSure) state.otherwise = few([...state.otherwise, ...before]);
    if ([piece.after, next].includes("|") || piece.after === "||" || next === "&") {
      state.folders = few([...state.folders, ...before]);
    }
  }

  #command([first, ...args]: Argument[], mentions: Argument[], input: Output, state: State, depth: number): void {
    const name = first?.text ?? "";
    const isUnknown = name.includes(UNKNOWN) && !/\/[\w.-]+$/.test(name.slice(-100));
    const program = isUnknown ? UNKNOWN : programOf(name);
    const { folders, hasOtherHome } = state;
    if (name.includes("/")) mentions = [...mentions, first!];
    const command = { program, args, input: input.text, folders, mentions, hasOtherHome };
    this.commands.push(command);
    this.#characters += input.text.length + (depth > 0 ? args.length : 0);
    const isObscure = isUnknown || (first?.isPattern && !name.startsWith("[")) || depth > RISK.limits.depth;
    if (isObscure) return void this.unread.push([name, ...args.map(({ text }) => text), input.text].join(" "));

    const listed = input.isExact ? input.text.split(/\s+/).filter(Boolean) : [UNKNOWN];
    for (
      const { runs, folder, environment = [] } of innerOf(command, input.found ?? listed.map((text) => ({ text })))
    ) {
      if (this.#isSpent()) return;
      const inner = program === "eval" ? state : forked(state);
      if (folder) inner.folders = folders.map((from) => joined(from, folder));
      for (const [variable, value] of environment) assign(inner, variable, [value]);
      if (typeof runs !== "string") this.#command(runs, [], input, inner, depth + 1);
      else if (runs === input.text && !input.isExact) this.unread.push(runs);
      else this.#text(runs, inner, depth + 1);
    }
  }

  #outputOf([first, ...args]: Argument[], input: Output, { folders }: State): Output {
    const texts = args.map(({ text }) => text);
    const exact = (text: string): Output => ({ text, isExact: true });
    const program = programOf(first?.text ?? "");
    if (program === "find") return { ...NO_OUTPUT, found: readFind(args).found };
    if (program === "pwd" && folders.length === 1) return exact(folders[0]!);
    if (program === "git" && texts.join(" ") === "rev-parse --show-toplevel" && folders.join() === this.where.cwd) {
      return exact(this.where.root);
    }
    if (program === "which" || (program === "command" && texts[0] === "-v")) return exact(texts.at(-1) ?? "");
    if (program === "tee" || (program === "cat" && args.length === 0)) return input;
    if (program !== "echo" && program !== "printf") return { text: input.text, isExact: false };
    const text = texts.slice(/^-[neE]+$/.test(texts[0] ?? "") ? 1 : 0).join(" ").replaceAll("\\n", "\n");
    return { text, isExact: !args.some(({ isPattern }) => isPattern) && !(program === "printf" && text.includes("%")) };
  }

  #values({ name, piece }: Expansion, { variables, folders }: State): string[] | undefined {
    if (name === "PWD" || name === "~+") return folders;
    if (name === "~") return variables.HOME;
    const { userHome } = this.where;
    if (name?.startsWith("~")) return userHome ? [joined(parentOf(userHome), name.slice(1))] : undefined;
    if (name) return variables[name];
    const output = this.#outputs.get(piece);
    return output?.isExact ? [output.text.trimEnd()] : undefined;
  }
}

function forked(state: State): State {
  return { ...state, otherwise: [], variables: Object.create(state.variables) };
}

/** An earlier value stays possible, since the assignment may be skipped. */
function assign(state: State, name: string, values: string[]): void {
  state.variables[name] = few([...state.variables[name] ?? [], ...values]);
  state.hasOtherHome ||= RISK.trespass.otherHome.variables.includes(name);
}

function few(values: string[]): string[] {
  const distinct = [...new Set(values)];
  return distinct.length > RISK.limits.alternatives ? [UNKNOWN] : distinct;
}

// The commands that a command starts in its turn.
import { type Argument, type Command, isWhole, RISK, UNKNOWN } from "./rules.ts";

interface Wrapper {
  programs: string[];
  verbs?: string;
  valued?: string;
  script?: string;
  folder?: string;
  unless?: string;
  skip?: number;
  joins?: boolean;
  elsewhere?: boolean;
}

export interface Inner {
  /** Arguments, or a shell's text. */
  runs: Argument[] | string;
  /** Where, if not in the same folder. */
  folder?: string;
  /** The variables that it sets or unsets. */
  environment?: [name: string, value: string][];
}

export function innerOf(command: Command, fed: Argument[]): Inner[] {
  if (RISK.programs.shells.includes(command.program)) return inShell(command);
  if (command.program === "find") return readFind(command.args).inner;
  return RISK.wrappers.forms.filter(({ programs }) => programs.includes(command.program))
    .flatMap((wrapper) => unwrapped(wrapper, command, fed));
}

function inShell({ args, input }: Command): Inner[] {
  let [at, options] = [0, ""];
  for (; /^[-+]/.test(args[at]?.text ?? ""); at++) {
    const { text } = args[at]!;
    if (!text.startsWith("--")) options += text;
    if (/^[-+]\w{0,9}[oO]$|^--(rcfile|init-file)$/.test(text)) at++;
  }
  const first = args[at]?.text;
  if (options.includes("n")) return [];
  if (options.includes("c")) return [{ runs: first ?? "" }];
  return [{ runs: first === undefined || first === "/dev/stdin" || options.includes("s") ? input : args.slice(at) }];
}

function unwrapped(wrapper: Wrapper, { program, args, input }: Command, fed: Argument[]): Inner[] {
  const environment: [string, string][] = [];
  let folder = wrapper.elsewhere ? UNKNOWN : undefined;
  let [at, skip, placeholder] = [0, wrapper.skip ?? 0, "{}"];
  /** Those read so far, while more are wanted. */
  let verbs: string[] | undefined = wrapper.verbs ? [] : undefined;
  for (; at < args.length; at++) {
    const { text } = args[at]!;
    const [name = "", attached] = text.split(/=(.*)/s);
    if (isWhole(wrapper.unless, text)) return [];
    if (text.startsWith("-")) {
      const isValued = isWhole(wrapper.valued, name) || isWhole(wrapper.script, name);
      const value = attached ?? (isValued ? args[++at]?.text : undefined) ?? "";
      if (isWhole(wrapper.script, name)) return [{ runs: value, folder, environment }];
      if (isWhole(wrapper.folder, name)) folder = value;
      if (name.startsWith("-I")) placeholder = name.slice(2) || value;
      if (program !== "env") continue;
      if (/^(-u|--unset)/.test(name)) environment.push([value || name.slice(2), UNKNOWN]);
      if (/^(-i?|--ignore-environment)$/.test(name)) environment.push(["HOME", UNKNOWN]);
    } else if (verbs !== undefined) {
      verbs.push(text);
      if (isWhole(wrapper.verbs, verbs.join(" "))) verbs = undefined;
      else if (verbs.length > 1) return [];
    } else if (attached !== undefined && !wrapper.joins && /^\w+$/.test(name)) environment.push([name, attached]);
    else if (skip-- <= 0) break;
  }
  let rest = args.slice(at, program === "trap" ? at + 1 : undefined);
  if (verbs !== undefined) return [];
  if (wrapper.joins) return [{ runs: rest.map(({ text }) => text).join(" ") || input, folder }];
  if (program === "xargs" || program === "parallel") {
    const isPlaced = rest.some(({ text }) => text.includes(placeholder));
    rest = isPlaced ? filled(rest, placeholder, fed) : [...rest, ...fed];
  }
  return [{ runs: rest, folder, environment }];
}

function filled(args: Argument[], placeholder: string, values: Argument[]): Argument[] {
  const some = values.length > RISK.limits.alternatives ? [{ text: UNKNOWN }] : values;
  return args.flatMap((arg) =>
    arg.text === placeholder ? some : [{ ...arg, text: arg.text.replaceAll(placeholder, UNKNOWN) }]
  );
}

/** What `find` would find, and what it would run on that. `-delete` is read as the `rm` that it amounts to. */
export function readFind(args: Argument[]): { found: Argument[]; inner: Inner[] } {
  const texts = args.map(({ text }) => text);
  const from = texts.findIndex((text) => !/^-[HLP]$/.test(text));
  let at = Math.max(from, 0);
  while (at < texts.length && !/^[-(!]/.test(texts[at]!)) at++;
  const starts = at > from && from >= 0 ? args.slice(from, at) : [{ text: "." }];
  const actions: Argument[][] = [];
  const names: string[] = [];
  // Names narrow the search only if each side of every `-o` has one, before anything is done.
  let [isNamed, isNarrow] = [false, true];
  for (; at < texts.length; at++) {
    const text = texts[at]!;
    if (text === "-name" && !["!", "-not"].includes(texts[at - 1]!)) isNamed = names.push(texts[++at] ?? "") > 0;
    else if (text === "(" && ["!", "-not"].includes(texts[at - 1]!)) isNarrow = false;
    else if (/^(-or?|,|-delete|-print0?|-(exec|ok)(dir)?)$/.test(text)) {
      isNarrow &&= isNamed;
      if (/^(-or?|,)$/.test(text)) isNamed = false;
      else if (text === "-delete") actions.push([{ text: "rm" }, { text: "{}" }]);
      else if (!text.startsWith("-print")) {
        const start = at + 1;
        while (at < texts.length && texts[at] !== ";" && texts[at] !== "+") at++;
        actions.push(args.slice(start, at));
      }
    }
  }
  const followsLinks = texts.includes("-L") || texts.includes("-follow");
  const found = starts.map((start) => ({
    ...start,
    text: followsLinks ? UNKNOWN : start.text,
    found: { names: isNarrow && isNamed ? names : undefined },
  }));
  return { found, inner: actions.map((action) => ({ runs: filled(action, "{}", found) })) };
}

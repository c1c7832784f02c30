// The command line. Only this file knows which library reads it.
import arg from "arg";
import { EXIT, type Failure, failure } from "../base/failure.ts";
import type { TextKey, TextValues } from "../base/language.ts";
import { clipMiddle } from "../base/text.ts";

/** Each flag, with the word that stands for its value in the help. A switch has none. */
export const FLAGS = {
  provider: "NAME",
  model: "MODEL",
  sock: "PATH",
  "chat-sock": "PATH",
  container: "NAME",
  root: "DIR",
  read: "DIR",
  offline: "",
  "max-turns": "N",
  "max-cost": "DOLLARS",
  "max-time": "TIME",
  role: "ROLE",
  policy: "LEVEL",
  deny: "TOOLS",
  mode: "MODE",
  tools: "N",
  language: "CODE",
  format: "FORMAT",
  conversation: "",
  request: "N",
  resume: "ID",
  "idle-timeout": "SECONDS",
  "room-wait": "SECONDS",
  idle: "SECONDS",
  take: "",
  allow: "TIER",
  cwd: "DIR",
  yes: "",
  "no-desktop": "",
  endpoint: "URL",
  pin: "FINGERPRINT",
  service: "",
  listen: "HOST:PORT",
  cert: "FILE",
  key: "FILE",
  check: "JSON",
  operator: "",
  gate: "GATE",
  receipt: "FILE",
  scope: "SCOPE",
  limit: "N",
  json: "",
  help: "",
  version: "",
} as const;

export type FlagName = keyof typeof FLAGS;

/** `-run "goal"` means `run "goal"`. */
const COMMAND_FLAG = /^--(run|serve|doctor)(?:=(.*))?$/s;

/** A public key may begin with a dash, and is still the value of `--key`. */
const DASHED_KEY = /^-([\w-]{42}$|----BEGIN )/;

const LONGEST_TIME_SECONDS = 7 * 86_400;

export function usageError(key: TextKey, values: TextValues = {}): Failure {
  // What was typed may be a whole file, pasted by mistake.
  const shown = Object.entries(values).map(([name, value]) => [name, clipMiddle(String(value), 1000, () => "…")]);
  return failure(key, Object.fromEntries(shown), EXIT.usage);
}

export class CommandLine {
  readonly words: string[];
  readonly #values = new Map<string, string[]>();

  constructor(argv: string[]) {
    const spec = Object.fromEntries(
      Object.entries(FLAGS).map((
        [name, value],
      ) => [`--${name}`, [value ? (text: string): string => text.replaceAll("\0", "\n") : Boolean]]),
    );
    try {
      const { _: words, ...flags } = arg({ ...spec, "-h": "--help" } as arg.Spec, { argv: normalised(argv) });
      this.words = words;
      for (const [flag, values] of Object.entries<unknown>(flags)) this.#values.set(flag.slice(2), values as string[]);
    } catch (error) {
      if (!(error instanceof arg.ArgError)) throw error;
      const flag = /: (-\S*)/.exec(error.message)?.[1] ?? "";
      throw usageError(error.code === "ARG_UNKNOWN_OPTION" ? "usage.unknownFlag" : "usage.needsValue", { flag });
    }
  }

  /** A flag that would do nothing is an error: the user meant something by it. */
  allow(command: string, flags: readonly FlagName[]): void {
    const stray = [...this.#values.keys()].find((name) => name !== "language" && !flags.includes(name as FlagName));
    if (stray) throw usageError("usage.strayFlag", { flag: `--${stray}`, command });
  }

  add(name: FlagName, values: string[]): void {
    this.#values.set(name, [...values, ...this.all(name)]);
  }

  fallBackTo(name: FlagName, values: string[]): void {
    if (!this.has(name)) this.#values.set(name, values);
  }

  has(name: FlagName): boolean {
    return this.#values.has(name);
  }

  /** Every value of a flag that may be repeated. An empty one is usually a shell variable that was not set. */
  all(name: FlagName): string[] {
    const values = this.#values.get(name) ?? [];
    if (values.includes("")) throw usageError("usage.needsValue", { flag: `--${name}` });
    return values;
  }

  text(name: FlagName): string | undefined {
    return this.all(name).at(-1);
  }

  count(name: FlagName, least: number): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : wholeNumber(text, `--${name}`, least);
  }

  allOf<Word extends string>(name: FlagName, words: readonly Word[]): Word[] {
    const text = this.all(name).find((given) => !words.includes(given as Word));
    if (text !== undefined) throw usageError("usage.notOneOf", { flag: `--${name}`, text, words: words.join(", ") });
    return this.all(name) as Word[];
  }

  oneOf<Word extends string>(name: FlagName, words: readonly Word[]): Word | undefined {
    return this.allOf(name, words).at(-1);
  }

  /** `0.50` or `$0.50`. A comma is refused, since `1,000` could be one or a thousand. */
  dollars(name: FlagName): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const amount = Number(/^\$?(\d{0,9}\.\d+|\d{1,9})$/.exec(text)?.[1]);
    if (!(amount > 0)) throw usageError("usage.notDollars", { flag: `--${name}`, text });
    return amount;
  }

  /** `90`, `90s`, `5m` or `1h30m`. */
  seconds(name: FlagName): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const [, hours = 0, minutes = 0, seconds = 0] = /^(?:([\d.]+)h)?(?:([\d.]+)m(?:in)?)?(?:([\d.]+)s?)?$/.exec(text) ??
      [];
    const total = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    if (!(total > 0 && total <= LONGEST_TIME_SECONDS)) throw usageError("usage.notTime", { flag: `--${name}`, text });
    return total;
  }

  /** Refuses any word after the first `count`. */
  endsAfter(count: number): void {
    if (this.words.length > count) throw usageError("usage.strayWord", { word: this.words[count]! });
  }
}

export function wholeNumber(text: string, name: string, least: number): number {
  if (!/^\d{1,9}$/.test(text) || Number(text) < least) throw usageError("usage.notNumber", { name, text, least });
  return Number(text);
}

/** `-flag` is `--flag`, up to a bare `--`. */
function normalised(argv: string[]): string[] {
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const commands: string[] = [];
  const flags = argv.slice(0, end).flatMap((given, index) => {
    const isKey = (at: number): boolean => /^--?key$/.test(argv[at - 1] ?? "") && DASHED_KEY.test(argv[at] ?? "");
    if (isKey(index) || isKey(index + 1)) return isKey(index) ? `--key=${given}` : [];
    const word = /^-[a-z][\w-]/i.test(given) ? `-${given}` : given;
    const [, name] = /^--([\w-]+)=/.exec(word) ?? [];
    if (name && FLAGS[name as FlagName] === "") throw usageError("usage.takesNoValue", { flag: `--${name}` });
    const [, command, goal] = COMMAND_FLAG.exec(word) ?? [];
    if (command) commands.push(command);
    return command ? goal ?? [] : word;
  });
  // The library would cut `--flag=value` at a line break. No argument can hold a NUL, so that stands in for one.
  const unbroken = flags.map((word) => word.startsWith("--") ? word.replace(/\r\n?|[\n\u2028\u2029]/g, "\0") : word);
  return [...commands, ...unbroken, ...argv.slice(end)];
}

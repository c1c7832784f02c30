// Answers a delegated agent's permission requests from the tier.
import { resolve } from "node:path";
import policy from "../../../policy/delegation.json" with { type: "json" };
import { allNamesIn, infoOf } from "../../base/files.ts";
import { variable } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import type { Refusal, Tier } from "../../base/machine_protocol.ts";
import { type Piece, readShellText, type Word } from "../../base/shell_text.ts";
import { nameOf } from "../../guard/denials.ts";
import type { Guard } from "../../guard/guard.ts";
import { fromFolder, refusal } from "../../guard/path_verdict.ts";
import { realPathOf } from "../../guard/roots.ts";
import type { PermissionRequest, ToolCall } from "./messages.ts";
import { commandOf, folderOf, pathsOf } from "./tool_input.ts";

const MAX_COMMAND_LENGTH = 65_536;
const MAX_PATHS = 1_000;
const MAX_FOLDERS = 64;
const NO_FILE = /^\/dev\/(null|stdout|stderr)$/;

export type Judge = Pick<Guard, "judgePath" | "judgeArgv">;

export interface Decision {
  /** None when the agent offers nothing that may be chosen. */
  optionId?: string;
  refusal?: Refusal;
}

export class Permissions {
  /** An agent's shell may stay where a `cd` left it, so a command is judged from every folder that it can be in. */
  readonly #folders: Set<string>;

  constructor(
    private readonly guard: Judge,
    private readonly tier: Tier,
    private readonly cwd: string,
    private readonly commands: string[] = policy.curatedExecute.names,
  ) {
    this.#folders = new Set([cwd]);
  }

  decide({ call, options }: PermissionRequest): Decision {
    const offered = (wanted: string): string | undefined =>
      options.find(({ optionId, name, kind }) => kind === wanted && !/bypass/i.test(optionId + name))?.optionId;
    const optionId = offered("allow_once");
    const refused = optionId === undefined ? refusal("not_allowlisted", "delegation.noSingleGrant") : this.#judge(call);
    return refused ? { refusal: refused, optionId: offered("reject_once") ?? offered("reject_always") } : { optionId };
  }

  #judge(call: ToolCall): Refusal | undefined {
    const { tier } = this;
    const { kind } = call;
    const isGranted = tier === "shell" || (tier === "curated" && Object.hasOwn(policy.curatedKinds.kinds, kind));
    if (!isGranted) return refusal("tier_insufficient", "delegation.kindNotGranted", { kind, tier });
    const paths = pathsOf(call);
    if (paths.length > MAX_PATHS) return refusal("denied_argument", "delegation.tooMuch");
    if (tier === "curated" && paths.length === 0 && ["read", "edit", "write"].includes(kind)) {
      return refusal("denied_argument", "delegation.noPath");
    }
    const access = policy.readingKinds.kinds.includes(kind) ? "read" : "write";
    return firstOf(paths, (path) => this.guard.judgePath(withHome(path), this.cwd, access)) ??
      (kind === "execute" ? this.#judgeCommand(commandOf(call), folderOf(call)) : undefined);
  }

  #judgeCommand(text: string, folder: string | undefined): Refusal | undefined {
    if (text.length > MAX_COMMAND_LENGTH) return refusal("denied_argument", "delegation.tooMuch");
    const { pieces, unclear } = readShellText(text);
    const unlisted = this.tier === "curated" ? this.#judgeForm(pieces, unclear) : undefined;
    if (unlisted) return unlisted;

    const visited = new Set([...this.#folders].filter((path) => infoOf(path)));
    if (folder) visited.add(fromFolder(this.cwd, withHome(folder)));
    let current = [...visited];
    for (const piece of pieces) {
      // Only `&&` proves that an earlier `cd` worked.
      if (!["&&", "|"].includes(piece.after)) current = [...visited];
      const refused = firstOf(current, (from) => this.#judgePiece(piece, from));
      if (refused) {
        return visited.size > 1 ? { ...refused, detail: `${refused.detail} ${t("delegation.afterCd")}` } : refused;
      }
      if (piece.words[0]?.text !== "cd") continue;
      const reached = current.map((from) => resolve(from, piece.words[1]!.text));
      for (const path of reached) visited.add(path);
      if (visited.size > MAX_FOLDERS) return refusal("denied_argument", "delegation.tooMuch");
      const next = pieces[pieces.indexOf(piece) + 1];
      const isCertain = !["||", "|"].includes(piece.after) && next?.after === "&&" && next.shell === piece.shell;
      current = isCertain ? reached : [...visited];
    }
    for (const path of visited) this.#folders.add(path);
  }

  #judgeForm(pieces: Piece[], unclear: string | undefined): Refusal | undefined {
    const pattern = pieces.flatMap(({ words }) => words).find(({ text, isPattern }) =>
      isPattern && /[*?].*\/|\*\*/s.test(text)
    );
    const what = unclear ?? pattern?.text;
    if (what) return refusal("shell_metacharacter", "delegation.notPlain", { what });
    const names = pieces.map(({ words }) => words[0]!.text).filter((name) => name !== "cd");
    if (names.length === 0) return refusal("not_allowlisted", "delegation.onlyCd");
    const name = names.find((name) => !this.commands.includes(name));
    return name === undefined ? undefined : refusal("not_allowlisted", "delegation.notListed", { name });
  }

  #judgeArgv(argv: string[], from: string): Refusal | undefined {
    const command = [nameOf(argv[0]!), ...argv.slice(1)].join(" ");
    const rule = policy.refused.find(({ tiers, pattern }) =>
      tiers.includes(this.tier) && new RegExp(pattern).test(command)
    );
    if (rule) return refusal("denied_command", "delegation.refused", { command, reason: rule.reason });
    const judgeWrite = (path: string): Refusal | undefined =>
      this.guard.judgePath(path, from, "read") ? undefined : this.guard.judgePath(path, from, "write");
    return this.guard.judgeArgv(argv, from) ??
      firstOf(new RegExp(policy.writers.pattern).test(command) ? argv.slice(1) : [], judgeWrite);
  }

  #judgePiece({ words, redirects }: Piece, folder: string): Refusal | undefined {
    const from = realPathOf(folder);
    const refused = firstOf(
      redirects.filter(({ word }) => !NO_FILE.test(word.text)),
      ({ word, access }) => this.guard.judgePath(withHome(word.text), from, access),
    );
    if (refused || words.length === 0) return refused;
    if (words[0]!.text !== "cd") return this.#judgeArgv(words.flatMap((word) => expanded(word, from)), from);
    const [, target, extra] = words;
    if (!target || extra || target.isPattern || /^[-+~]|^\$\{?HOME\b/.test(target.text)) {
      return refusal("denied_argument", "delegation.unclearFolder");
    }
    // A shell takes `..` by the path's text, and the system by where its links lead.
    return firstOf([target.text, resolve(folder, target.text)], (path) => this.guard.judgePath(path, from, "read"));
  }
}

function firstOf<Item>(items: Item[], judge: (item: Item) => Refusal | undefined): Refusal | undefined {
  return items.values().map(judge).find(Boolean);
}

/** The guard takes a `~` for a name, since it starts no shell. An agent does not. */
function withHome(text: string): string {
  return text.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => variable("HOME") ?? "/");
}

/** The word, and for a pattern, the names that it matches in its folder. */
function expanded(word: Word, from: string): string[] {
  const text = withHome(word.text);
  if (!word.isPattern) return [text];
  const folder = text.slice(0, text.lastIndexOf("/") + 1);
  const pattern = text.slice(folder.length);
  const names = [".", "..", ...allNamesIn(fromFolder(from, folder))]
    .filter((name) => (pattern.startsWith(".") || !name.startsWith(".")) && couldMatch(pattern, name));
  return [text, ...names.map((name) => folder + name)];
}

/** Goes by the fixed start and end alone, so it errs only towards judging more names. */
function couldMatch(pattern: string, name: string): boolean {
  const fixed = pattern.split(/[*?]/);
  return name.startsWith(fixed[0]!) && name.endsWith(fixed.at(-1)!);
}

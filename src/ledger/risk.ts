// Which commands are hard to undo. On the hook's lean path: synchronous, and no `node:` module.
import { lastNameOf } from "../base/files.ts";
import { Disposables } from "./risk/disposables.ts";
import { withoutBraces } from "./risk/expansion.ts";
import { Paths, type Whereabouts } from "./risk/paths.ts";
import { type Command, fits, type Form, operandsOf, pattern, RISK } from "./risk/rules.ts";
import { Survey } from "./risk/survey.ts";
import { Trespass } from "./risk/trespass.ts";

export { Survey, type Whereabouts };
export { normalisedCommand } from "./risk/spelling.ts";

export interface Hazard {
  /** The rule's name in policy/risk.json. */
  kind: string;
  /** English, for the model. */
  reason: string;
}

export function hazardInArgv(argv: string[], where: Whereabouts): Hazard | undefined {
  return hazardIn(new Survey(argv, where));
}

/** What no gate opens: `--operator`, the operator's own commands, or any access to Warrant's home. */
export function trespassIn({ commands, unread, where }: Survey): Hazard | undefined {
  const trespass = new Trespass(where, new Paths());
  const found = commands.values().map((one) => trespass.inCommand(one)).find(Boolean);
  return hazardOf(found ?? unread.values().map((text) => trespass.inWords(text)).find(Boolean));
}

/** The same for a path, or a glob, that a host's file tool is given. */
export function trespassAtPath(path: string, where: Whereabouts): Hazard | undefined {
  const trespass = new Trespass(where, new Paths());
  const whole = path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, (start) => where.userHome ?? start)
    .replace(/^(\$WARRANT_HOME|\$\{WARRANT_HOME\})(?=\/|$)/, () => where.home);
  const isHome = withoutBraces(whole).some((one) =>
    lastNameOf(one) === RISK.trespass.home.token || trespass.leadsHome(one, where.cwd, /[*?[]/.test(one))
  );
  return hazardOf(isHome ? RISK.trespass.home : undefined);
}

export function hazardIn({ commands, unread, where }: Survey): Hazard | undefined {
  const disposables = new Disposables(where, new Paths());
  const isRisky = (form: Form, command: Command): boolean => {
    if (!fits(form, command)) return false;
    if (!form.deletes) return true;
    const operands = operandsOf(command.args).slice(form.deletes === "last" ? -1 : 0);
    return operands.filter(({ text, found }) => text && (found || form.deletes !== "found"))
      .some((target) => command.folders.some((from) => !disposables.include(target, from, form.deletes === "last")));
  };
  const rule = RISK.rules.find(({ forms }) => commands.some((command) => forms.some((form) => isRisky(form, command))));
  const isSuspect = (text: string): boolean => pattern(RISK.unreadable.words, "i").test(text);
  return hazardOf(rule ?? (unread.some(isSuspect) ? RISK.unreadable : undefined));
}

function hazardOf(rule: Hazard | undefined): Hazard | undefined {
  return rule && { kind: rule.kind, reason: rule.reason };
}

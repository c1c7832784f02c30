// SKELETON (risk). Which commands are hard to undo. On the hook's lean path: synchronous, and no `node:` module.

export interface Hazard {
  /** The rule's name in policy/risk.json. */
  kind: string;
  /** English, for the model. */
  reason: string;
}

export interface Whereabouts {
  cwd: string;
  root: string;
  /** Warrant's home. */
  home: string;
  userHome: string | undefined;
}

/** A shell's text, as a host's Bash tool gets it. */
export function hazardInText(_command: string, _where: Whereabouts): Hazard | undefined {
  return undefined;
}

export function hazardInArgv(_argv: string[], _where: Whereabouts): Hazard | undefined {
  return undefined;
}

/** What no gate opens: `--operator`, the operator's own commands, or any access to Warrant's home. */
export function trespassInText(_command: string, _where: Whereabouts): Hazard | undefined {
  return undefined;
}

/** The same for a path, or a glob, that a host's file tool is given. */
export function trespassAtPath(_path: string, _where: Whereabouts): Hazard | undefined {
  return undefined;
}

/** One spelling for texts that differ only in spacing or needless quotes. */
export function normalisedCommand(command: string): string {
  return command.trim().replace(/\s+/g, " ");
}

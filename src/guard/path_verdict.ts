// Where a path may lead.
import { t, type TextKey, type TextValues } from "../base/language.ts";
import type { Refusal } from "../base/machine_protocol.ts";
import { oneLine } from "../base/text.ts";
import { isWithin } from "./roots.ts";

/** All that a verdict knows of the machine. It looks at nothing else, and changes nothing. */
export interface Facts {
  /** An absolute path with its links resolved, as far as it exists. */
  realPath(path: string): string;
  kind(path: string): "folder" | "other" | undefined;
  /** Where a name or a path would be started from. */
  findProgram(word: string, cwd: string): string | undefined;
  /** The words that start a script. None for a compiled program. */
  interpreterOf(program: string): string[];
  isCredential(name: string, path?: string): boolean;
  runsLater(name: string): boolean;
}

export interface Place {
  roots: string[];
  cwd: string;
  facts: Facts;
}

export function refusal(reason: string, key: TextKey, values: TextValues = {}): Refusal {
  const short = Object.entries(values).map(([name, value]) => [name, oneLine(String(value), 200)]);
  return { reason, detail: t(key, Object.fromEntries(short)) };
}

export function fromFolder(cwd: string, path: string): string {
  return path.startsWith("/") ? path : `${cwd}/${path}`;
}

export function judgePath(path: string, access: "read" | "write", { roots, cwd, facts }: Place): Refusal | undefined {
  const given = fromFolder(cwd, path);
  const real = facts.realPath(given);
  const root = roots.find((root) => isWithin(real, root));
  if (!root) return refusal("denied_argument", "guard.outside", { path });
  // A link that is named like a credential stands for one, wherever it leads.
  for (const whole of [real, given]) {
    const names = whole.split("/");
    if (names.some((name, index) => facts.isCredential(name, names.slice(0, index + 1).join("/")))) {
      return refusal("denied_argument", "guard.credential", { path });
    }
  }
  const name = access === "write" && `${real.slice(root.length)}/${path}`.split("/").find(facts.runsLater);
  return name ? refusal("denied_argument", "guard.runsLater", { path, name }) : undefined;
}

/** The first root stands in only for a directory that was not given. */
export function judgeDirectory(given: string | undefined, roots: string[], facts: Facts): string | Refusal {
  if (roots.length === 0) return refusal("root_not_declared", "guard.noRoots");
  const path = given || roots[0]!;
  const real = facts.realPath(fromFolder(roots[0]!, path));
  if (!roots.some((root) => isWithin(real, root))) return refusal("root_not_declared", "guard.cwdOutside", { path });
  return judgePath(path, "read", { roots, cwd: roots[0]!, facts }) ??
    (facts.kind(real) === "folder" ? real : refusal("root_not_declared", "guard.cwdMissing", { path }));
}

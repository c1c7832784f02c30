// A check's caches. Nothing that it writes to one is ever read outside a check of the same project.
import policy from "../../../policy/checks.json" with { type: "json" };
import { infoOf } from "../../base/files.ts";
import { makePrivateFolder, variable } from "../../base/home.ts";
import type { Mount } from "../../guard/enclosure.ts";
import { isInSystem } from "../../guard/programs.ts";
import { isWithin, realPathOf, type RootRules } from "../../guard/roots.ts";
import type { Project } from "../project.ts";
import { mayBeShown } from "./toolchains.ts";

export interface Cache {
  /** Where tools look for it. */
  path: string;
  /** The project's own. */
  own: string;
  /** The user's, if it holds downloads and exists. */
  users?: string;
}

/** None lies in another, so a check cannot put a link where the next one's mount will be. */
export function cachesOf({ root, home, hash }: Project, userHome: string, rules: RootRules): Cache[] {
  const cache = (name: string): Cache => ({
    path: `${userHome}/${name}`,
    own: `${home}/checks/caches/${hash}/${name.replace(/^\./, "").replaceAll("/", "-")}`,
  });
  const downloads = policy.caches.downloads.map((name) => {
    const users = realPathOf(movedPath(name) ?? `${userHome}/${name}`);
    const isUsable = infoOf(users)?.isDirectory && (isInSystem(users) || mayBeShown(users, root, rules));
    return { ...cache(name), users: isUsable ? users : undefined };
  });
  return [...policy.caches.own.map(cache), ...downloads];
}

function movedPath(name: string): string | undefined {
  const [mover, usual] = Object.entries(policy.caches.moved)
    .find(([mover, usual]) => isWithin(name, usual) && variable(mover)?.startsWith("/")) ?? [];
  return mover && variable(mover) + name.slice(usual!.length);
}

/** One that `forgets` leaves no trace for the next run to find. */
export function cacheMounts(
  caches: Cache[],
  { canOverlay, network, forgets }: { canOverlay: boolean; network: boolean; forgets: boolean },
): Mount[] {
  return caches.flatMap(({ path, own, users }): Mount[] => {
    if (users && canOverlay) return [{ path, access: "overlay", from: users }];
    // A tool cannot download into a read-only cache.
    if (users && !network) return [{ path, access: "read", from: users }];
    makePrivateFolder(own);
    if (!forgets) return [{ path, access: "write", from: own }];
    return canOverlay ? [{ path, access: "overlay", from: own }] : [];
  });
}

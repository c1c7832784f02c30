// What every lockfile's reader gives.
import * as z from "zod/mini";

export interface Entry {
  /** As the project imports it. */
  name: string;
  /** The published name, where that is another. */
  original?: string;
  version: string;
  /** The folders, from the lockfile's, whose own code gets this version. */
  usedIn: string[];
  /** Where the lockfile says that it is installed. */
  place?: string;
  /** Absent for a release from the ecosystem's usual registry. */
  origin?: "jsr" | "url" | "git";
  /** The modules of a library that is imported by address. */
  urls?: string[];
}

/** `manifests` are those between the asking folder and the lockfile, each by its folder. */
export type Reader = (text: string, manifests: Record<string, string>) => Entry[];

/** In `usedIn`, a member of the workspace that is not the asking one. */
export const ANOTHER_MEMBER = "/";

export const MaybeText = z.optional(z.string());

export function tableOf<Value extends z.ZodMiniType>(
  value: Value,
): z.ZodMiniDefault<z.ZodMiniRecord<z.ZodMiniString<string>, Value>> {
  return z._default(z.record(z.string(), value), {});
}

export function listOf<Item extends z.ZodMiniType>(item: Item): z.ZodMiniDefault<z.ZodMiniArray<Item>> {
  return z._default(z.array(item), []);
}

/** Every kind of dependency in a package.json, or in what mirrors one. */
export const Dependencies = z.pipe(
  z.object({
    dependencies: tableOf(z.unknown()),
    devDependencies: tableOf(z.unknown()),
    optionalDependencies: tableOf(z.unknown()),
  }),
  z.transform((kinds) => Object.values(kinds).flatMap((kind) => Object.entries(kind))),
);

// titles.json: what people have named their conversations, each under its first run.
import * as z from "zod/mini";
import { holdLock, replaceFile } from "../base/durable.ts";
import { infoUnlessAbsent } from "../base/files.ts";
import { versionedJson } from "../base/format.ts";
import { readStoredJson } from "../base/user_json.ts";
import { realPathOf } from "../guard/roots.ts";

const MAX_BYTES = 16 << 20;
const TitleFile = z.object({ titles: z.record(z.string(), z.string()) });

export type Titles = Record<number, string | undefined>;

const titlesPath = (home: string): string => `${home}/titles.json`;

export function readTitles(home: string): Titles {
  return infoUnlessAbsent(titlesPath(home)) ? readStoredJson(titlesPath(home), TitleFile, MAX_BYTES).titles : {};
}

/** An undefined title is removed. */
export async function changeTitles(home: string, changes: Titles): Promise<void> {
  using _lock = await holdLock(`${home}/titles.lock`);
  const titles = { ...readTitles(home), ...changes };
  replaceFile(realPathOf(titlesPath(home)), `${versionedJson({ titles }, 2)}\n`);
}

export async function dropTitles(home: string, runs: number[]): Promise<void> {
  if (infoUnlessAbsent(titlesPath(home))) {
    await changeTitles(home, Object.fromEntries(runs.map((run) => [run, undefined])));
  }
}

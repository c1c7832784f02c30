// What each result's id stands for, and each page's last revision: small files in the project's store, the oldest dropped.
import * as z from "zod/mini";
import { replaceFile } from "../../base/durable.ts";
import { unlessMissing } from "../../base/failure.ts";
import { infoOf, namesIn } from "../../base/files.ts";
import { inOurFormat, versionedJson } from "../../base/format.ts";
import { makePrivateFolder } from "../../base/home.ts";
import { jsonOrUndefined } from "../../base/shape.ts";
import { sha256 } from "../../trail/objects.ts";
import type { Observation } from "../events.ts";
import type { Project } from "../project.ts";
import { LIMITS } from "./rules.ts";

type Shelf = "results" | "pages";

export function digestOf(text: string): Promise<string> {
  return sha256(new TextEncoder().encode(text));
}

async function idOf(record: string): Promise<string> {
  return `d${(await digestOf(record)).slice(0, 20)}`;
}

export async function keepResult(project: Project, observation: Observation): Promise<string> {
  const record = versionedJson({ observation });
  const id = await idOf(record);
  write(project, "results", id, record);
  return id;
}

/** An id is its record's hash, so a record that was edited is no longer found. */
export async function keptResult(project: Project, id: string): Promise<Observation | undefined> {
  const record = /^d[\da-f]{20}$/.test(id) && read(project, "results", id);
  return record && await idOf(record) === id ? JSON.parse(record).observation : undefined;
}

export async function noteRevision(project: Project, url: string, sha256: string): Promise<void> {
  write(project, "pages", await digestOf(url), versionedJson({ sha256, at: Date.now() }));
}

export async function lastRevision(project: Project, url: string): Promise<{ sha256: string; at: number } | undefined> {
  const record = jsonOrUndefined(read(project, "pages", await digestOf(url)) ?? "");
  return z.object({ sha256: z.string(), at: z.number() }).safeParse(record).data;
}

function read({ folder }: Project, shelf: Shelf, name: string): string | undefined {
  const path = `${folder}/docs/${shelf}/${name}`;
  const record = unlessMissing(() => Deno.readTextFileSync(path));
  inOurFormat(path, jsonOrUndefined(record ?? ""));
  return record;
}

function write(project: Project, shelf: Shelf, name: string, record: string): void {
  const folder = `${project.folder}/docs/${shelf}`;
  makePrivateFolder(folder);
  if (read(project, shelf, name) === record) Deno.utimeSync(`${folder}/${name}`, new Date(), new Date());
  else replaceFile(`${folder}/${name}`, record);
  const names = namesIn(folder);
  if (names.length <= LIMITS.recordsKept) return;
  const oldestFirst = names.map((name) => ({ name, at: Number(infoOf(`${folder}/${name}`)?.mtime ?? 0) }))
    .sort((a, b) => a.at - b.at);
  // A quarter goes at once, so that few writes pay for this.
  for (const { name } of oldestFirst.slice(0, -LIMITS.recordsKept * 0.75)) {
    unlessMissing(() => Deno.removeSync(`${folder}/${name}`));
  }
}

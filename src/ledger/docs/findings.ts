// Searches a library's installed source, or its configured docs, and says what each passage is bound to.
import { t } from "../../base/language.ts";
import { realPathOf } from "../../guard/roots.ts";
import { sha256 } from "../../trail/objects.ts";
import type { Project } from "../project.ts";
import type { Surroundings } from "../surroundings.ts";
import { hashOnDisk } from "./evidence.ts";
import type { Copy } from "./installed/copy.ts";
import { readSource, shownPath } from "./installed/source.ts";
import { bestPassages, type Document, type Passage } from "./ranking.ts";
import { addressFor, isVersioned } from "./remote/address.ts";
import { fetchDocs } from "./remote/pages.ts";
import type { Topic } from "./topic.ts";

export interface Finding {
  source: "installed_source" | "versioned_docs" | "page";
  where: { path: string } | { url: string };
  sha256: string;
  passage: Passage<Document>;
  binding: Record<string, string>;
}

export interface Findings {
  findings: Finding[];
  notes: string[];
}

export async function searchSource(project: Project, copy: Copy, topic: Topic): Promise<Findings> {
  const { files, isWhole } = await readSource(copy);
  const shown = (path: string): string => shownPath(project, path);
  const target = realPathOf(copy.path);
  const findings = await Promise.all(
    bestPassages(files, topic).map(async (passage): Promise<Finding> => {
      const { name, file, onDisk } = passage.document;
      const path = file === `${target}/${name}`
        ? `${copy.path}/${name}`
        : file.endsWith(name)
        ? file
        : `${file}#${name}`;
      return {
        source: "installed_source",
        where: { path: shown(path) },
        sha256: await (onDisk ? sha256(onDisk) : hashOnDisk(file)),
        passage,
        binding: { file: shown(file), copy: shown(copy.path), copy_target: shown(target) },
      };
    }),
  );
  return { findings, notes: isWhole ? [] : [t("docs.partlySearched")] };
}

/** An address without the version in it is only a page. */
export async function searchAddresses(
  around: Surroundings,
  templates: string[],
  version: string,
  topic: Topic,
  signal: AbortSignal,
): Promise<Findings> {
  const fetched = await Promise.all(templates.flatMap((template) => {
    const source = isVersioned(template) ? "versioned_docs" as const : "page" as const;
    const scope = addressFor(template, version);
    return scope ? fetchDocs(around, scope, topic, signal).then((docs) => ({ ...docs, source })) : [];
  }));
  const documents = fetched.flatMap(({ pages, source }) =>
    pages.map((page) => ({ ...page, source, weight: source === "page" ? 0.8 : 1, isProse: true }))
  );
  const findings = bestPassages(documents, topic).map((passage): Finding => {
    const { source, url, sha256 } = passage.document;
    return { source, where: { url }, sha256, passage, binding: { url } };
  });
  return { findings, notes: fetched.flatMap(({ problems }) => problems) };
}

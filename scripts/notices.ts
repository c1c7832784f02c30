// The licences of the libraries whose code is in the bundle.
import { resolve } from "node:path";
import { namesIn } from "../src/base/files.ts";
import { pageNotices } from "./page.ts";
import { ROOT } from "./project.ts";

export const NOTICES = "THIRD-PARTY-NOTICES.txt";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|notice|copying|copyright)/i;

function noticeOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(Deno.readTextFileSync(`${folder}/package.json`));
  const texts = namesIn(folder).filter((file) => LEGAL_FILE.test(file)).sort()
    .map((file) => Deno.readTextFileSync(`${folder}/${file}`).trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is in the bundle, and states no licence.`);
  const byline = author ? ` Its author is ${author.name ?? author}.` : "";
  const absent =
    `Its package holds no text of the licence, which is at https://spdx.org/licenses/${license}.html.${byline}`;
  return `${name} ${version} (${license ?? "as follows"})\n\n${texts.join("\n\n") || absent}`;
}

/** `inputs` are the files that were bundled, from the project's folder. */
export function noticesFor(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  return [
    "Warrant's bundle holds code from these libraries, each under its own licence.",
    ...new Set([...folders].map((folder) => noticeOf(resolve(ROOT, folder))).sort()),
    `In the panel's page:\n\n${pageNotices()}\n`,
  ].join(`\n\n${"=".repeat(79)}\n\n`);
}

// `docs`: looks a topic up in the locked version of a library.
import type { Compartment } from "../base/compartment.ts";
import { EXIT } from "../base/failure.ts";
import { absolute, homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson } from "../base/output.ts";
import { isRecord } from "../base/shape.ts";
import { readUserFile } from "../base/user_file.ts";
import { parseUserJson } from "../base/user_json.ts";
import { type DocsReply, type DocsResult, lookUpDocs } from "../ledger/docs/look_up.ts";
import { findProject } from "../ledger/project.ts";
import { PROOF } from "../ledger/rules.ts";
import { type CommandLine, usageError } from "./flags.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<number> {
  const project = await findProject(Deno.cwd(), homePath());
  const reply = await lookUpDocs({ project, compartment }, inputOf(line), new AbortController().signal);
  if (line.has("json")) printJson(reply);
  else show(reply);
  return reply.results.length > 0 ? EXIT.finished : EXIT.failed;
}

/** A folder that is named here is taken from the working directory, which is also the default. */
function inputOf(line: CommandLine): unknown {
  const [library, ...words] = line.words;
  const input = library === undefined
    ? fromStdin()
    : words.length > 0
    ? { library, topic: words.join(" ") }
    : undefined;
  if (input === undefined) throw usageError("docs.needsWords");
  if (!isRecord(input)) return input;
  const folder = line.text("root") ?? input.project_root ?? Deno.cwd();
  return { ...input, project_root: typeof folder === "string" ? absolute(folder) : folder };
}

function fromStdin(): unknown {
  if (Deno.stdin.isTerminal()) return undefined;
  return parseUserJson(readUserFile("stdin", PROOF.limits.inputBytes, Deno.stdin), "stdin");
}

function show({ library, version, lockfile, results, notes }: DocsReply): void {
  print([library, version, lockfile && `(${lockfile})`].filter(Boolean).join(" "), "bold");
  if (results.length > 0) print(t("docs.untrusted"), "dim");
  results.forEach(showResult);
  for (const note of notes) narrate(note, "yellow");
}

/** The bar keeps an excerpt from passing for Warrant's own words. */
function showResult({ id, path, url, lines, sha256, flags, excerpt }: DocsResult): void {
  print(`\n${url ?? `${path!.replaceAll("\n", " ")}:${lines.join("-")}`}`, "bold");
  print(`${id ? t("docs.citeAs", { id }) : t("docs.noEvidence")}  sha256:${sha256.slice(0, 12)}`, "dim");
  if (flags) print(t("docs.flagged", { flags: flags.join(", ") }), "yellow");
  print(excerpt.split("\n").map((line) => `│ ${line}`.trimEnd()).join("\n"));
}

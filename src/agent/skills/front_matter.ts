// The head of a SKILL.md file. One that cannot be read is an error, and never a skill without its restrictions.
import { failure } from "../../base/failure.ts";
import { partUrl } from "../../base/self.ts";
import { isRecord } from "../../base/shape.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n(?:([^]*?)\n)?(?:---|\.\.\.)[ \t]*(?:\n|$)/;
/** A key whose value is bare text on the same line. */
const BARE_FIELD = /^([\w-]+):[ \t]+([^\s"'[{|>&*!#].*?)[ \t]*$/;
const MAX_HEAD_LENGTH = 32_768;

export async function parseSkill(file: string): Promise<{ fields: Record<string, unknown>; body: string }> {
  const text = file.replace(/\r\n?/g, "\n");
  const match = FRONT_MATTER.exec(text.slice(0, MAX_HEAD_LENGTH));
  if (!match) throw failure("skills.noFrontMatter");
  const lines = (match[1] ?? "").split("\n");
  const bare = lines.map((line) => BARE_FIELD.exec(line));
  // Nearly every skill is this plain, and loading the YAML library would cost a run several milliseconds.
  const isPlain = bare.every((field) => field && !field[2]!.includes(" #"));
  const fields = isPlain
    ? Object.fromEntries(bare.map((field) => [field![1], field![2]]))
    : await parseLeniently(lines);
  return { fields, body: text.slice(match[0].length).trim() };
}

/** Other agents accept a bare `: ` in a description, which YAML does not. So the second try puts such values in quotes. */
async function parseLeniently(lines: string[]): Promise<Record<string, unknown>> {
  const { parseYaml }: typeof import("./yaml.ts") = await import(partUrl("yaml").href);
  const quoted = lines.map((line) => {
    const [, key, value] = /^(description|argument-hint|when_to_use):[ \t]+(.+)$/.exec(line) ?? BARE_FIELD.exec(line) ??
      [];
    return value && /: |:$|^[`@%[]/.test(value) && !/^["']/.test(value)
      ? `${key}: ${JSON.stringify(value.trim())}`
      : line;
  });
  const strict = parseYaml(lines.join("\n"));
  const fields = strict.problem ? parseYaml(quoted.join("\n")).value : strict.value;
  if (isRecord(fields)) return fields;
  throw failure("skills.badFrontMatter", { problem: strict.problem ?? JSON.stringify(fields) });
}

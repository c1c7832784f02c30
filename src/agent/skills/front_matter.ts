// The head of a SKILL.md file. One that cannot be read is an error, and never a skill without its restrictions.
import { failure } from "../../base/failure.ts";
import { partUrl } from "../../base/self.ts";
import { isRecord } from "../../base/shape.ts";

const FRONT_MATTER = /^\s*---[ \t]*\n(?:([^]*?)\n)?(?:---|\.\.\.)[ \t]*(?:\n|$)/;
/** A key whose value is bare text on the same line. */
const BARE_FIELD = /^([\w-]+):[ \t\xa0]+([^\s"'[{|>&*!#].*)$/;
/** With the indented lines that go on from it. */
const PROSE_FIELD = /^(description|argument-hint|when_to_use):[ \t\xa0]+(\S.*(?:\n+[ \t]+.*)*)/gm;
/** A block or a whole quotation, either with a comment after it. */
const MEANT_AS_YAML = /^([|>][+-]?\d?([ \t]+#.*)?\s*\n|("([^"\\]|\\[^])*"|'([^']|'')*')([ \t]+#.*)?\s*$)/;
const MAX_HEAD_LENGTH = 32_768;

type Fields = Record<string, unknown>;

export async function parseSkill(file: string): Promise<{ fields: Fields; body: string }> {
  const { head, body } = splitSkill(file);
  return { fields: typeof head === "string" ? await parseHead(head) : head, body };
}

/** A head that is more than plain fields is given as YAML. */
export function splitSkill(file: string): { head: Fields | string; body: string } {
  const text = file.replace(/\r\n?/g, "\n");
  const match = FRONT_MATTER.exec(text.slice(0, MAX_HEAD_LENGTH));
  if (!match) {
    const isTooLong = text.length > MAX_HEAD_LENGTH && text.trimStart().startsWith("---");
    throw failure(isTooLong ? "skills.longFrontMatter" : "skills.noFrontMatter", { limit: MAX_HEAD_LENGTH });
  }
  const lines = (match[1] ?? "").split("\n");
  const bare = lines.map((line) => BARE_FIELD.exec(line.trimEnd()));
  // Nearly every skill is this plain, and loading the YAML library would cost a run several milliseconds.
  const isPlain = bare.every((field) => field && (field[1] === "description" || !field[2]!.includes(" #")));
  const head = isPlain
    ? Object.fromEntries(bare.map((field) => [field![1], field![2]]))
    : withProseQuoted(match[1] ?? "");
  return { head, body: text.slice(match[0].length).trim() };
}

/** Other agents take a description as the text that it looks like, with a bare `: ` or `#`, which YAML does not. */
function withProseQuoted(head: string): string {
  return head.replace(
    PROSE_FIELD,
    (field, key: string, text: string) => MEANT_AS_YAML.test(text) ? field : `${key}: ${JSON.stringify(text.trim())}`,
  );
}

async function parseHead(yaml: string): Promise<Fields> {
  const { parseYaml }: typeof import("./yaml.ts") = await import(partUrl("yaml").href);
  const lenient = parseYaml(yaml);
  if (isRecord(lenient.value)) return lenient.value;
  throw failure("skills.badFrontMatter", { problem: lenient.problem ?? JSON.stringify(lenient.value) });
}

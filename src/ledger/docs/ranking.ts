// The passages that say most about a topic. One pass over the text: an index would serve a single query.
import { LIMITS } from "./rules.ts";
import type { Topic } from "./topic.ts";

export interface Document {
  text: string;
  weight: number;
  isProse: boolean;
  /** The most passages that it may give, where that is not the usual number. */
  results?: number;
}

export interface Passage<Source extends Document> {
  document: Source;
  /** Counted from 0. */
  first: number;
  lines: string[];
  hasEveryWord: boolean;
}

/** Here `lines` are the whole document's, and `anchor` is the one that it stands around. */
interface Candidate<Source extends Document> extends Passage<Source> {
  anchor: number;
  end: number;
  score: number;
}

/** A line with some of the topic's words. */
interface Hit {
  line: number;
  /** For each word. */
  strengths: number[];
  /** What the line's form adds, where it has all the words in a row or only passes a name on. */
  emphasis: number;
}

const HEADING = /^#{1,6} /;
const UNDERLINE = /^([=~^-])\1{2,}\s*$/;
const COMMENT = /^\s*(\/\/|\/\*|\*|#|@)/;
/** What stands before a name where that is declared. */
const DECLARES =
  /(?:\b(?:function\*?|class|interface|type|enum|namespace|def|fn|struct|trait|mod|macro_rules!|func(?: \([^)]*\))?)|^(?:export|pub|declare)[\w ]* (?:const|let|var|static)|^const) +\w*$/;
const MEMBER = /^\s+(?:(?:readonly|static|async|public|get) )*\w+\??(?::|[<(].*(?:\): |\{$))/;
const PASSES_ON = /^\s*(import\b|export (\*|(type )?\{)|from \S+ import|(pub )?use |exports\.|(type )?[\w"']+,$)/;
const WORTH = { title: 2.5, member: 1.6, phrase: 1.5, passedOn: 0.4, nearby: 0.5, repeat: 0.02, sameKind: 0.6 };
/** A longer line of code was written by a machine. */
const LONGEST_CODE_LINE = 1000;
const MOST_HITS = 50_000;
const LINES_BEFORE = { least: 2, most: 10 };
const CANDIDATES = { perFile: 32, perKind: 300 };

export function bestPassages<Source extends Document>(documents: Source[], topic: Topic): Passage<Source>[] {
  const scanned = documents.map((document) => ({ document, ...hitsIn(document, topic) }));
  const counts = topic.words.map((_, word) =>
    scanned.reduce((sum, { hits }) => sum + hits.filter(({ strengths }) => strengths[word]).length, 0)
  );
  const rarity = counts.map((count) => 1 / Math.log2(4 + count));
  const candidates = scanned.flatMap(({ document, lines, hits }) =>
    hits.map(({ line: anchor }, index) => {
      const [first, end] = extentAround(lines, anchor, document.isProse);
      const near = hits.slice(Math.max(0, index - LINES_BEFORE.most), index + LIMITS.excerptLines)
        .filter(({ line }) => line >= first && line < end);
      const { score, hasEveryWord } = scoreOf(hits[index]!, near, rarity);
      return { document, lines, first, anchor, end, hasEveryWord, score: score * document.weight };
    }).sort((a, b) => b.score - a.score).slice(0, CANDIDATES.perFile)
  ).sort((a, b) => b.score - a.score);
  const shortList = [true, false].flatMap((isProse) =>
    candidates.filter(({ document }) => document.isProse === isProse).slice(0, CANDIDATES.perKind)
  );
  return varied(shortList).map(({ document, lines, first, end, hasEveryWord }) => (
    { document, first, lines: lines.slice(first, end), hasEveryWord }
  ));
}

/** The best, without repeats: a package often holds the same code built several ways. Prose and code both get a turn. */
function varied<Source extends Document>(candidates: Candidate<Source>[]): Candidate<Source>[] {
  const chosen: Candidate<Source>[] = [];
  const worth = ({ score, document }: Candidate<Source>): number =>
    score * WORTH.sameKind ** chosen.filter((other) => other.document.isProse === document.isProse).length;
  while (candidates.length > 0 && chosen.length < LIMITS.results) {
    const best = candidates.reduce((a, b) => worth(b) > worth(a) ? b : a);
    const { document, first, end } = best;
    chosen.push(best);
    const most = document.results ?? (document.isProse ? LIMITS.results : LIMITS.resultsPerSourceFile);
    const isFileSpent = chosen.filter((other) => other.document === document).length >= most;
    const gists = new Set(best.lines.slice(first, end).map(gistOf));
    const repeats = ({ lines, anchor, document: { isProse } }: Candidate<Source>): boolean =>
      !isProse && gists.has(gistOf(lines[anchor]!));
    candidates = candidates.filter((other) =>
      other.document === document ? !isFileSpent && (other.end <= first || other.first >= end) : !repeats(other)
    );
  }
  return chosen;
}

function gistOf(line: string): string {
  return line.replace(/\b(export|declare)\b|\W/g, "");
}

function hitsIn({ text, isProse }: Document, topic: Topic): { lines: string[]; hits: Hit[] } {
  const hits: Hit[] = [];
  let lines: string[] | undefined;
  let [line, start] = [0, 0];
  topic.scan(text, (at, word, strength) => {
    lines ??= withoutPrivateKeys(text).split("\n");
    while (at > start + lines[line]!.length) start += lines[line++]!.length + 1;
    const content = lines[line]!;
    if (hits.length > MOST_HITS || (!isProse && content.length > LONGEST_CODE_LINE)) return;
    if (hits.at(-1)?.line !== line) {
      const phrase = topic.words.length > 1 && topic.phrase.test(content) ? WORTH.phrase : 1;
      hits.push({ line, strengths: [], emphasis: !isProse && PASSES_ON.test(content) ? WORTH.passedOn : phrase });
    }
    const { strengths } = hits.at(-1)!;
    const worth = isProse ? isHeading(lines, line) ? WORTH.title : 1 : worthInCode(content, at - start);
    strengths[word] = Math.max(strengths[word] ?? 0, strength * worth);
  });
  return { lines: lines ?? [], hits };
}

/** The mask knows a key by its first line, which an excerpt may lack. Every character keeps its place. */
function withoutPrivateKeys(text: string): string {
  const block = /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----)[^]{0,16000}?(?=-----END )/g;
  return text.includes("PRIVATE KEY") ? text.replace(block, (key) => key.replace(/[^\n]/g, "*")) : text;
}

function isHeading(lines: string[], line: number): boolean {
  return HEADING.test(lines[line]!) || (UNDERLINE.test(lines[line + 1] ?? "") && lines[line]!.trim() !== "");
}

function worthInCode(line: string, column: number): number {
  if (COMMENT.test(line)) return 1;
  const before = line.slice(0, column);
  if (DECLARES.test(before)) return WORTH.title;
  return /^[\w\s]*$/.test(before) && MEMBER.test(line) ? WORTH.member : 1;
}

/** From a heading, or from the comment above a declaration, to the next heading at most. */
function extentAround(lines: string[], anchor: number, isProse: boolean): [first: number, end: number] {
  let first = anchor;
  let size = Math.min(lines[anchor]!.length, LIMITS.lineCharacters);
  const fits = (line: number, limit: number): boolean => {
    const grown = size + Math.min(lines[line]!.length, LIMITS.lineCharacters) + 1;
    if (grown <= limit) size = grown;
    return grown <= limit;
  };
  while (first > 0 && anchor - first < LINES_BEFORE.most && !(isProse && isHeading(lines, first))) {
    const belongs = isProse ? anchor - first < LINES_BEFORE.least : COMMENT.test(lines[first - 1]!);
    if (!belongs || !fits(first - 1, LIMITS.excerptCharacters * 0.6)) break;
    first--;
  }
  let end = anchor + 1;
  const last = Math.min(lines.length, first + LIMITS.excerptLines);
  const startsSection = (line: number): boolean => isProse && line > anchor + 2 && /^#{2,6} /.test(lines[line]!);
  while (end < last && !startsSection(end) && fits(end, LIMITS.excerptCharacters)) end++;
  while (!lines[first]!.trim()) first++;
  while (!lines[end - 1]!.trim()) end--;
  return [first, end];
}

/** Having all the words counts for more than repeating one, and a rare word for more than a common one. */
function scoreOf(anchor: Hit, near: Hit[], rarity: number[]): { score: number; hasEveryWord: boolean } {
  let [sum, present] = [0, 0];
  rarity.forEach((weight, word) => {
    const best = Math.max(...near.map((hit) => (hit.strengths[word] ?? 0) * (hit === anchor ? 1 : WORTH.nearby)));
    sum += best * weight;
    if (best > 0) present++;
  });
  const score = sum * (present / rarity.length) ** 2 * anchor.emphasis * (1 + near.length * WORTH.repeat);
  return { score, hasEveryWord: present === rarity.length };
}

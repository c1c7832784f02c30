// The page's text and its outline.
import { oneLine } from "../../base/text.ts";
import { ToolError } from "../tool.ts";
import { Controls } from "./controls.ts";
import { findAll, notFound } from "./finding.ts";
import { linesOf, type Piece, textOf } from "./lines.ts";
import type { Refs } from "./refs.ts";
import { nodeIn, type Page, type PageNode, snapshot } from "./snapshot.ts";
import type { Visit } from "./visit.ts";

const MAX_PROSE = 120;
const MAX_PIECES = 30;

/** The whole page, or the visible matches that lie in no other match. */
async function partsOf(visit: Visit, refs: Refs, selector?: string): Promise<{ page: Page; parts: PageNode[] }> {
  const page = await snapshot(visit);
  if (!selector) return { page, parts: page.get(visit.tab.target)?.slice(0, 1) ?? [] };
  const found = await findAll(visit, refs, selector);
  if (found.length === 0) throw notFound(selector);
  const nodes = await Promise.all(
    found.map(async ({ element }) => nodeIn(page, element.frame, await element.number())),
  );
  const isInside = ({ parent }: PageNode): boolean => Boolean(parent && (nodes.includes(parent) || isInside(parent)));
  return { page, parts: nodes.filter((node) => node !== undefined).filter((node) => !isInside(node)) };
}

export async function pageText(visit: Visit, refs: Refs, selector?: string): Promise<string> {
  return (await partsOf(visit, refs, selector)).parts.map(textOf).filter(Boolean).join("\n");
}

export function excerpt(text: string, offset: number, limit: number): string {
  if (!text) return "(no visible text)";
  if (offset >= text.length) throw new ToolError(`The text has only ${text.length} characters.`);
  const end = offset + limit;
  const rest = end < text.length ? `\n[${text.length - end} more characters: go on with offset ${end}.]` : "";
  return text.slice(offset, end).toWellFormed() + rest;
}

export interface OutlineRequest {
  selector?: string;
  find?: string;
  offset: number;
  max_chars: number;
}

/** The text, cut short, with each control in its place. Only the controls that are shown get a ref. */
export async function outline(visit: Visit, refs: Refs, request: OutlineRequest): Promise<string> {
  const { page, parts } = await partsOf(visit, refs, request.selector);
  const controls = new Controls(page);
  const keeps = (node: PageNode): "whole" | "before" | undefined => controls.keeps(node);
  const wanted = request.find?.toLowerCase();
  const says = (piece: Piece): string => typeof piece === "string" ? piece : controls.describe(piece);
  const lines = parts.flatMap((part) => linesOf(part, { keeps, mark, omits: (node) => controls.isLabelText(node) }))
    .flatMap(inShortLines)
    .filter((line) => !wanted || line.map(says).join("").toLowerCase().includes(wanted));

  function render(piece: Piece): string {
    if (typeof piece === "string") return piece.length > MAX_PROSE ? `${oneLine(piece, MAX_PROSE)} ` : piece;
    const { frame: { id: frame, load }, number: node } = piece;
    return `[${refs.nameOf({ frame, load, node })} ${says(piece)}]`;
  }

  let text = "";
  for (let index = request.offset; index < lines.length; index++) {
    const line = lines[index]!.map(render).join("").trim();
    if (text && text.length + line.length > request.max_chars) {
      return `${text}[${lines.length - index} more lines: go on with offset ${index}, or narrow with find.]`;
    }
    text += `${line}\n`;
  }
  return text.trimEnd() || "(nothing)";
}

function mark({ tag, attributes }: PageNode): string | undefined {
  if (/^h[1-6]$/.test(tag)) return `${"#".repeat(Number(tag[1]))} `;
  if (tag === "iframe" || tag === "frame") return "(frame) ";
  return /^(dialog|alert|alertdialog)$/.exec(attributes.get("role") ?? tag)?.[0].replace(/.+/, "($&) ");
}

function inShortLines(line: Piece[]): Piece[][] {
  const count = Math.ceil(line.length / MAX_PIECES);
  return Array.from({ length: count }, (_, index) => line.slice(index * MAX_PIECES, (index + 1) * MAX_PIECES));
}

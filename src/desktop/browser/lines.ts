// A part of the page as lines of text, in reading order.
import type { PageNode } from "./snapshot.ts";

const FRAMES = ["iframe", "frame"];
/** In nodes. A larger cell is there to lay a page out. */
const MAX_PLAIN_CELL = 20;
const VALUELESS = /^(checkbox|radio|hidden|image)$/i;

/** Text, or a node that the caller will put into words. */
export type Piece = string | PageNode;

interface Style {
  /** Whether a node is kept as a piece: in place of its content, or before it. */
  keeps?(node: PageNode): "whole" | "before" | undefined;
  omits?(node: PageNode): boolean;
  /** What a node's line starts with. */
  mark?(node: PageNode): string | undefined;
}

export function linesOf(root: PageNode, { keeps, omits, mark }: Style = {}): Piece[][] {
  const lines: Piece[][] = [[]];
  let waitingMark = "";
  let gap = "";
  let emptyCells = 0;

  function endLine(): void {
    if (lines.at(-1)!.length > 0) lines.push([]);
    gap = "";
    emptyCells = 0;
  }

  /** An empty cell keeps its place, or the values after it would fall under the wrong heading. */
  function startCell(): void {
    if (gap === " | " || lines.at(-1)!.length === 0) emptyCells++;
    gap = " | ";
  }

  function add(piece: Piece): void {
    const line = lines.at(-1)!;
    for (const part of [line.length > 0 ? gap : "", "| ".repeat(emptyCells), waitingMark, piece]) {
      if (typeof part === "string" && typeof line.at(-1) === "string") line[line.length - 1] += part;
      else if (part) line.push(part);
    }
    gap = waitingMark = "";
    emptyCells = 0;
  }

  function addText({ value, keepsLines, keepsSpace }: PageNode): void {
    for (const [index, row] of (keepsLines ? value.split("\n") : [value]).entries()) {
      if (index > 0) lines.push([]);
      const spaced = keepsSpace ? row : row.replace(/[ \t\r\n]+/g, " ");
      const words = keepsSpace ? row : spaced.replace(/^ | $/g, "");
      if (!keepsSpace && spaced.startsWith(" ")) gap ||= " ";
      if (words) add(words);
      if (!keepsSpace && spaced.endsWith(" ")) gap ||= " ";
    }
  }

  function addApart(piece: Piece): void {
    gap ||= " ";
    if (piece) add(piece);
    gap ||= " ";
  }

  function walk(node: PageNode, isInRow: boolean): void {
    const { tag, display = "inline", isShown } = node;
    if (tag.startsWith("::") || omits?.(node)) return;
    if (tag === "#text") return isShown ? addText(node) : undefined;
    const isCell = display === "table-cell";
    const isBlock = !isCell && (tag === "br" || FRAMES.includes(tag) || !/^(inline|ruby)/.test(display));
    // The blocks in a plain cell stay on their row's line.
    const breakLine = (): unknown => isInRow && !display.startsWith("table") ? gap ||= " " : endLine();
    if (isBlock && node.display) breakLine();
    if (isCell && node.parent?.children.find((child) => child.display === display) !== node) startCell();
    const itsMark = isShown && mark?.(node);
    if (itsMark) waitingMark += itsMark;
    const kept = keeps?.(node);
    const field = fieldText(node);
    if (kept) addApart(node);
    else if (field !== undefined && isShown) addApart(field);
    if (kept !== "whole" && field === undefined) {
      const staysInRow = isCell ? descendants(node).length <= MAX_PLAIN_CELL : isInRow;
      for (const child of shownChildren(node)) walk(child, staysInRow);
    }
    if (itsMark) waitingMark = "";
    if (isBlock && node.display) breakLine();
  }

  walk(root, false);
  endLine();
  return lines.slice(0, -1);
}

export function textOf(root: PageNode): string {
  return linesOf(root).map((line) => line.join("")).join("\n");
}

export function descendants(node: PageNode): PageNode[] {
  return node.children.flatMap((child) => [child, ...descendants(child)]);
}

export function optionsOf(select: PageNode): { label: string; isChosen?: boolean }[] {
  return descendants(select).filter(({ tag }) => tag === "option").map((option) => ({
    label: option.attributes.get("label") ||
      descendants(option).filter(({ tag }) => tag === "#text").map(({ value }) => value).join("").trim(),
    isChosen: option.isChosen,
  }));
}

/** What a field shows. Undefined for any other node. */
export function fieldText(node: PageNode): string | undefined {
  if (node.tag === "select") {
    return optionsOf(node).filter(({ isChosen }) => isChosen).map(({ label }) => label).join(", ");
  }
  if (node.tag !== "input" && node.tag !== "textarea") return undefined;
  return VALUELESS.test(node.attributes.get("type") ?? "") ? "" : node.value.replace(/^C:\\fakepath\\/, "");
}

function shownChildren({ tag, attributes, children, hidesContent }: PageNode): PageNode[] {
  if (tag === "details" && !attributes.has("open")) return children.flatMap(summaries);
  return hidesContent ? [] : children;
}

function summaries(node: PageNode): PageNode[] {
  return node.tag === "summary" ? [node] : node.tag === "slot" ? node.children.flatMap(summaries) : [];
}

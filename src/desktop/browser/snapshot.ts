// The page as it is laid out, through frames and shadow trees. The browser makes it without running any script.
import * as z from "zod";
import { unlessFleeting } from "./devtools.ts";
import type { Frame, Visit } from "./visit.ts";

const STYLES = [
  "display",
  "visibility",
  "white-space-collapse",
  "cursor",
  "content-visibility",
  "-webkit-text-security",
];

/** There can be millions, and a wrong one only finds nothing. */
const Numbers = z.custom<number[]>(Array.isArray);
const Rows = z.custom<number[][]>(Array.isArray);
const Sparse = z.object({ index: Numbers, value: Numbers.default([]) }).default({ index: [], value: [] });
const Document = z.object({
  frameId: z.number(),
  nodes: z.object({
    parentIndex: Numbers,
    nodeName: Numbers,
    nodeValue: Numbers,
    backendNodeId: Numbers,
    attributes: Rows,
    textValue: Sparse,
    inputValue: Sparse,
    inputChecked: Sparse,
    optionSelected: Sparse,
    isClickable: Sparse,
  }),
  layout: z.object({ nodeIndex: Numbers, styles: Rows }),
});
const Snapshot = z.object({ documents: z.array(Document), strings: z.array(z.string()) });

export interface PageNode {
  frame: Frame;
  number: number;
  /** In lower case, or `#text`. */
  tag: string;
  /** A text's words or a field's value. Of a password, only that there is one. */
  value: string;
  attributes: Map<string, string>;
  parent?: PageNode;
  children: PageNode[];
  /** Absent when it has no box. */
  display?: string;
  isShown?: boolean;
  keepsSpace?: boolean;
  keepsLines?: boolean;
  hasHandCursor?: boolean;
  hidesContent?: boolean;
  isChosen?: boolean;
  hearsClicks?: boolean;
}

/** The nodes of each frame by its id, the document first. The top frame comes first, and holds the others. */
export type Page = Map<string, PageNode[]>;

export async function snapshot(visit: Visit): Promise<Page> {
  const frames = await visit.frames();
  const page: Page = new Map(frames.map(({ id }) => [id, []]));
  await Promise.all([...new Set(frames.map(({ session }) => session))].map(async (session) => {
    const asked = visit.ask("DOMSnapshot.captureSnapshot", { computedStyles: STYLES }, session);
    const answer = await (session === visit.tab.session ? asked : asked.catch(unlessFleeting));
    const { documents, strings } = Snapshot.parse(answer ?? { documents: [], strings: [] });
    for (const document of documents) {
      const frame = frames.find(({ id }) => id === strings[document.frameId]);
      if (frame) page.set(frame.id, nodesOf(document, strings, frame));
    }
  }));
  await Promise.all(frames.map(async (frame) => {
    const parent = frames.find(({ id }) => id === frame.parentId);
    const number = await parent?.ownerOf(frame).catch(unlessFleeting);
    const owner = parent && nodeIn(page, parent, number);
    if (owner) owner.children = owner.isShown ? page.get(frame.id)!.slice(0, 1) : [];
  }));
  return page;
}

export function nodeIn(page: Page, frame: Frame, number?: number): PageNode | undefined {
  return page.get(frame.id)?.find((node) => node.number === number);
}

function nodesOf({ nodes, layout }: z.infer<typeof Document>, strings: string[], frame: Frame): PageNode[] {
  const text = (index = -1): string => strings[index] ?? "";
  const all: PageNode[] = [];
  for (const [index, number] of nodes.backendNodeId.entries()) {
    const pairs = nodes.attributes[index] ?? [];
    const attributes = new Map<string, string>();
    for (let at = 0; at < pairs.length; at += 2) attributes.set(text(pairs[at]), text(pairs[at + 1]));
    const parent = all[nodes.parentIndex[index]!];
    const tag = text(nodes.nodeName[index]).toLowerCase();
    all.push({ frame, number, tag, value: text(nodes.nodeValue[index]), attributes, parent, children: [] });
    parent?.children.push(all[index]!);
  }
  const update = (indexes: number[], change: (node: PageNode, at: number) => unknown): void =>
    indexes.forEach((index, at) => all[index] && change(all[index], at));
  for (const { index, value } of [nodes.textValue, nodes.inputValue]) {
    update(index, (node, at) => node.value = isPassword(node) ? masked(text(value[at])) : text(value[at]));
  }
  update([...nodes.inputChecked.index, ...nodes.optionSelected.index], (node) => node.isChosen = true);
  update(nodes.isClickable.index, (node) => node.hearsClicks = true);
  update(layout.nodeIndex, (node, at) => {
    const [display, visibility, space, cursor, content, security] = (layout.styles[at] ?? []).map((id) => text(id));
    node.display = display;
    node.isShown = visibility === "visible";
    node.keepsLines = space !== "collapse";
    node.keepsSpace = node.keepsLines && space !== "preserve-breaks";
    node.hasHandCursor = cursor === "pointer";
    node.hidesContent = content === "hidden";
    if (security && security !== "none") node.value = masked(node.value);
  });
  return all;
}

/** Also one that the page has been told to reveal, if it still says what it is. */
function isPassword({ attributes }: PageNode): boolean {
  const says = (...names: string[]): string => names.map((name) => attributes.get(name)).join(" ");
  return /password/i.test(says("type", "autocomplete")) ||
    (!/submit|button|reset/i.test(says("type")) && /passw(or)?d( |$)/i.test(says("name", "id")));
}

function masked(value: string): string {
  return value && "••••";
}

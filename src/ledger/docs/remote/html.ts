// A page's text, with headings marked as in Markdown, and its links.
import { Parser } from "htmlparser2";

export interface Link {
  url: string;
  label: string;
}

/** The parser pays for every open element at each tag, so a page is read only until it nests deeper than browsers do. */
const DEEPEST = 512;
const UNREAD = new Set(["script", "style", "template", "noscript", "svg", "iframe", "nav", "footer", "button"]);
const BLOCK =
  /^(p|div|section|article|main|header|aside|title|h[1-6]|[uod]l|li|d[td]|table|tr|pre|blockquote|[bh]r|summary)$/;

export function readHtml(html: string): { text: string; links: Link[] } {
  const lines: string[] = [];
  const links: Link[] = [];
  const open: { isUnread: boolean; isVerbatim: boolean; link?: Link }[] = [{ isUnread: false, isVerbatim: false }];
  let line = "";
  const endLine = (): void => {
    const text = open.at(-1)!.isVerbatim ? line.trimEnd() : line.replace(/\s+/g, " ").trim();
    if (!/^#*$/.test(text)) lines.push(text);
    line = "";
  };
  const parser: Parser = new Parser({
    onopentag(name, attributes): void {
      if (BLOCK.test(name)) endLine();
      if (open.length > DEEPEST) parser.pause();
      const outer = open.at(-1)!;
      const link = name === "a" && attributes.href ? { url: attributes.href, label: "" } : undefined;
      if (link) links.push(link);
      const isUnread = outer.isUnread || UNREAD.has(name) || "hidden" in attributes;
      open.push({ isUnread, isVerbatim: outer.isVerbatim || name === "pre", link: link ?? outer.link });
      if (/^h[1-6]$/.test(name)) line = `${"#".repeat(Number(name[1]))} `;
      else if (name === "td" || name === "th") line += " ";
    },
    ontext(text): void {
      const { isUnread, link } = open.at(-1)!;
      if (link) link.label += text;
      if (!isUnread) line += text;
    },
    onclosetag(name): void {
      if (BLOCK.test(name)) endLine();
      if (open.length > 1) open.pop();
    },
  });
  parser.end(html);
  endLine();
  return { text: lines.join("\n"), links };
}

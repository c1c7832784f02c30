// A model's markdown, as elements. HTML in it stays text, and nothing in it is fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "./icons.tsx";
import { t } from "./texts.ts";

/** Some markdown takes quadratic time to read, and a page that is frozen cannot take the controls. */
const MAX_MARKDOWN = 32_000;
const MAX_MARKS_IN_PARAGRAPH = 200;
const COPIED_MS = 1500;

class BoundedLexer extends Lexer {
  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    if ((text.match(/[*_~[]/g)?.length ?? 0) <= MAX_MARKS_IN_PARAGRAPH) return super.inlineTokens(text, tokens);
    tokens.push({ type: "text", raw: text, text });
    return tokens;
  }
}

export function Markdown({ text }: { text: string }): VNode {
  try {
    if (text.length <= MAX_MARKDOWN) return <>{drawAll(new BoundedLexer({ gfm: true, breaks: true }).lex(text))}</>;
  } catch {
    // It is nested too deeply.
  }
  return <p class="verbatim">{text}</p>;
}

function drawAll(tokens: Token[]): ComponentChildren {
  return tokens.map((token) => draw(token as MarkedToken));
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return <p class="heading" role="heading" aria-level={Math.min(token.depth + 2, 6)}>{drawAll(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{drawAll(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{drawAll(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return <Table table={token} />;
    case "code":
      return <CodeBlock code={token.text} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{drawAll(token.tokens)}</strong>;
    case "em":
      return <em>{drawAll(token.tokens)}</em>;
    case "del":
      return <del>{drawAll(token.tokens)}</del>;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
    case "image":
      return <Link link={token} />;
    case "text":
      return token.tokens ? drawAll(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
    default:
      return token.raw;
  }
}

/** Only the address can be clicked, so a link never goes anywhere but where it says. */
function Link({ link }: { link: Tokens.Link | Tokens.Image }): VNode {
  const url = URL.parse(link.href);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return <>{link.raw}</>;
  const address = <a href={url.href} target="_blank" rel="noopener noreferrer">{url.href}</a>;
  return link.text && link.text !== link.href ? <>{drawAll(link.tokens)} ({address})</> : address;
}

function Table({ table: { header, rows } }: { table: Tokens.Table }): VNode {
  const cells = (row: Tokens.TableCell[], Cell: "th" | "td"): VNode[] =>
    row.map(({ align, tokens }, index) => <Cell key={index} class={align ?? undefined}>{drawAll(tokens)}</Cell>);
  return (
    <div class="wide">
      <table>
        <thead>
          <tr>{cells(header, "th")}</tr>
        </thead>
        <tbody>{rows.map((row, index) => <tr key={index}>{cells(row, "td")}</tr>)}</tbody>
      </table>
    </div>
  );
}

function CodeBlock({ code }: { code: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  function copy(): void {
    navigator.clipboard.writeText(code).then(() => setCopied(true), () => {});
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return (
    <div class="code">
      <pre>{code}</pre>
      <IconButton icon={isCopied ? "check" : "copy"} label={t("panel.page.copy")} onClick={copy} />
    </div>
  );
}

/** One of the page's own sentences, whose backticks mark commands. */
export function Sentence({ text }: { text: string }): VNode {
  return <>{text.split("`").map((part, index) => index % 2 ? <code key={index}>{part}</code> : part)}</>;
}

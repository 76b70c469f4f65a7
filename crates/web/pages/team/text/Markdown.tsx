// biome-ignore-all lint/suspicious/noArrayIndexKey: a piece of text has no identity but its place

// Markdown becomes React elements and never HTML, so nothing in it can run or load.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, memo, type ReactNode, useDeferredValue, useMemo } from "react";
import { Literal } from "../../shared/Literal";
import { CodeBlock } from "./Code";
import { tamed } from "./Words";

const MAX_DEPTH = 24;
/** The parser's time grows with the square of the marks in one paragraph. */
const MAX_MARKS_IN_A_PARAGRAPH = 2000;
const ENTITIES = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" }),
);

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if ((source.match(/[*_~`[<\\(]/g)?.length ?? 0) <= MAX_MARKS_IN_A_PARAGRAPH)
      return super.inlineTokens(source, tokens);
    tokens.push({ type: "text", raw: source, text: source });
    return tokens;
  }
}

function parse(text: string): Token[] {
  const asItIs = [{ type: "html", block: true, raw: text, text }];
  const isTooDeep = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){24}/m.test(text);
  try {
    return isTooDeep ? asItIs : new BoundedLexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    return asItIs;
  }
}

export const Markdown = memo(({ text }: { text: string }) => {
  const shown = useDeferredValue(text);
  const content = useMemo(() => all(parse(shown), 0), [shown]);
  return <div className="markdown">{content}</div>;
});

/** Separate children need no keys. */
function element(tag: string, props: object | null, children: ReactNode[]): ReactNode {
  return createElement(tag, props, ...children);
}

function all(tokens: Token[], depth: number): ReactNode[] {
  return tokens.map((token, place) => <Node key={place} token={token as MarkedToken} depth={depth} />);
}

function Node({ token, depth }: { token: MarkedToken; depth: number }): ReactNode {
  if (depth > MAX_DEPTH) return tamed(token.raw);
  const inner = "tokens" in token && token.tokens ? all(token.tokens, depth + 1) : undefined;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p dir="auto">{inner}</p>;
    case "heading":
      // The page's own headings come first.
      return createElement(`h${Math.min(token.depth + 2, 6)}`, null, inner);
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, inner);
    case "br":
    case "hr":
      return createElement(token.type);
    case "list":
      return createElement(
        token.ordered ? "ol" : "ul",
        { start: token.start || undefined },
        all(token.items, depth + 1),
      );
    case "list_item":
      return <li>{inner}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled />;
    case "table":
      return <Table table={token} depth={depth + 1} />;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "codespan":
      return (
        <code>
          <Literal text={token.text} />
        </code>
      );
    case "link":
      return <Link href={token.href}>{inner}</Link>;
    case "image":
      return <Link href={token.href}>{tamed(token.text || token.href)}</Link>;
    case "html":
      return token.block ? <p className="verbatim">{tamed(token.text.trimEnd())}</p> : tamed(token.text);
    default:
      return inner ?? plain(token.text);
  }
}

/** Markdown wants a space in `**注意：**这里`, but Chinese has none there, and models write none. */
const MISSED_BOLD = /\*\*([^\s*](?:[^*\n]*[^\s*])?)\*\*/;

function plain(text: string): ReactNode {
  const words = tamed(text.replace(/&(#?\w+);/g, (entity, name) => ENTITIES.get(name) ?? entity));
  if (!/\p{sc=Han}/u.test(words)) return words;
  return words
    .split(MISSED_BOLD)
    .map((part, place) => (place % 2 ? <strong key={place}>{part}</strong> : part));
}

function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={tamed(href)} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function Table({ table, depth }: { table: Tokens.Table; depth: number }) {
  const row = (tag: string, cells: Tokens.TableCell[]) =>
    element(
      "tr",
      null,
      cells.map((cell) => createElement(tag, { className: cell.align }, all(cell.tokens, depth))),
    );
  return (
    <div className="table">
      <table>
        <thead>{row("th", table.header)}</thead>
        {element(
          "tbody",
          null,
          table.rows.map((cells) => row("td", cells)),
        )}
      </table>
    </div>
  );
}

// biome-ignore-all lint/suspicious/noArrayIndexKey: a piece of text has no identity but its place

// Markdown becomes React elements and never HTML, so nothing in it can run or load.

import type { MarkedToken, Token, Tokens } from "marked";
import { createContext, createElement, memo, type ReactNode, use, useDeferredValue, useMemo } from "react";
import { Literal } from "../../shared/Literal";
import { CodeBlock } from "./Code";
import { MAX_DEPTH, parse, runsOf } from "./tokens";
import { tamed } from "./Words";

/** Draws the text of the tokens that it knows, inside their usual elements. */
export const Lettering = createContext<(leaf: Token) => ReactNode>(() => undefined);

export const Markdown = memo(({ text }: { text: string }) => {
  const shown = useDeferredValue(text);
  return <Parsed tokens={useMemo(() => parse(shown), [shown])} />;
});

export const Parsed = memo(({ tokens }: { tokens: Token[] }) => (
  <div className="markdown">{all(tokens, 0)}</div>
));

/** Separate children need no keys. */
function element(tag: string, props: object | null, children: ReactNode[]): ReactNode {
  return createElement(tag, props, ...children);
}

function all(tokens: Token[], depth: number): ReactNode[] {
  return tokens.map((token, place) => <Node key={place} token={token as MarkedToken} depth={depth} />);
}

function Node({ token, depth }: { token: MarkedToken; depth: number }): ReactNode {
  const lettered = use(Lettering)(token);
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
      return <code>{lettered ?? <Literal text={token.text} />}</code>;
    case "link":
      return <Link href={token.href}>{inner}</Link>;
    case "image":
      return <Link href={token.href}>{tamed(token.text || token.href)}</Link>;
    case "html":
      if (!token.block) return lettered ?? tamed(token.text);
      return <p className="verbatim">{lettered ?? tamed(token.text.trimEnd())}</p>;
    default:
      return inner ?? lettered ?? plain(token.text);
  }
}

function plain(text: string): ReactNode {
  return runsOf(text).map((run, place) => (run.isBold ? <strong key={place}>{run.text}</strong> : run.text));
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

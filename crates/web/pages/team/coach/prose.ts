// A message's Markdown as the one string that a reader sees, so that a match can cross its formatting.

import type { MarkedToken, Token } from "marked";
import { MAX_DEPTH, type Run, runsOf } from "../text/tokens";
import { tamed } from "../text/Words";

export interface Span {
  start: number;
  end: number;
}

export interface Prose {
  /** A blank line parts its blocks. Blocks of code are left out. */
  text: string;
  /** Where each token's own text is. */
  leaves: Map<Token, (Run & Span)[]>;
  /** A click there follows the link. */
  links: Span[];
  /** The text without what is struck out, and without bare addresses. */
  aloud: string;
}

const BLOCKS = new Set(["paragraph", "heading", "list", "list_item", "code"]);

export function proseOf(tokens: Token[]): Prose {
  const prose: Prose = { text: "\n", leaves: new Map(), links: [], aloud: "" };

  function add(text: string, isSilent = false): Span {
    const start = prose.text.length;
    prose.text += text;
    if (!isSilent) prose.aloud += text;
    return { start, end: prose.text.length };
  }

  function walk(tokens: Token[], depth: number, isSilent: boolean) {
    if (depth > MAX_DEPTH) return;
    for (const token of tokens as MarkedToken[]) {
      const isBlock = BLOCKS.has(token.type) || (token.type === "html" && token.block);
      if (isBlock || token.type === "br") add("\n");
      const [start, runs] = [prose.text.length, ownRuns(token)];
      prose.leaves.set(
        token,
        runs.map((run) => ({ ...run, ...add(run.text, isSilent) })),
      );
      const isAddress = token.type === "link" && token.href.endsWith(token.text);
      for (const children of childrenOf(token)) {
        walk(children, depth + 1, isSilent || isAddress || token.type === "del");
        if (isBlock || token.type === "table") add("\n");
      }
      if (token.type === "link") prose.links.push({ start, end: prose.text.length });
    }
  }

  walk(tokens, 0, false);
  return prose;
}

function ownRuns(token: MarkedToken): Run[] {
  if (token.type === "codespan") return [{ text: tamed(token.text), isBold: false }];
  if (token.type === "html") return [{ text: tamed(token.text.trimEnd()), isBold: false }];
  const isText = token.type === "escape" || (token.type === "text" && !token.tokens);
  return isText ? runsOf(token.text) : [];
}

/** One list, or for a table one for each cell. */
function childrenOf(token: MarkedToken): Token[][] {
  if (token.type === "table") return [token.header, ...token.rows].flat().map((cell) => cell.tokens);
  if (token.type === "list") return [token.items];
  return [token.type !== "image" && "tokens" in token ? (token.tokens ?? []) : []];
}

import { Lexer, type Token } from "marked";
import { tamed } from "./Words";

/** Anything deeper is shown as it was written. */
export const MAX_DEPTH = 24;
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

export function parse(text: string): Token[] {
  const asItIs = [{ type: "html", block: true, raw: text, text }];
  const isTooDeep = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){24}/m.test(text);
  try {
    return isTooDeep ? asItIs : new BoundedLexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    return asItIs;
  }
}

/** Markdown wants a space in `**注意：**这里`, but Chinese has none there, and models write none. */
const MISSED_BOLD = /\*\*([^\s*](?:[^*\n]*[^\s*])?)\*\*/;

export interface Run {
  text: string;
  isBold: boolean;
}

/** A token's own text, as it is shown. */
export function runsOf(text: string): Run[] {
  const words = tamed(text.replace(/&(#?\w+);/g, (entity, name) => ENTITIES.get(name) ?? entity));
  const parts = /\p{sc=Han}/u.test(words) ? words.split(MISSED_BOLD) : [words];
  return parts.map((text, place) => ({ text, isBold: place % 2 === 1 }));
}

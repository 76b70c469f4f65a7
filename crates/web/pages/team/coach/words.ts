// What counts as a word, and when two spellings are the same.

import type { Span } from "./prose";

export interface Word extends Span {
  text: string;
}

const LETTERS = String.raw`(?:(?!ʼ)[\p{sc=Latin}\d]\p{M}*)+`;
const APOSTROPHE = /['’‘ʼ]/g;
const HYPHEN = /[-\u2010\u2011]/g;
const ABBREVIATION = String.raw`(?:[A-Za-z]\.){2,}`;
/** Contractions and hyphenated words are whole. */
const WORD = new RegExp(
  `${ABBREVIATION}|${LETTERS}(?:(?:${APOSTROPHE.source}|${HYPHEN.source})${LETTERS})*`,
  "gu",
);
const PART = new RegExp(`[^${HYPHEN.source.slice(1, -1)}]+`, "g");
/** Its letters are Latin too, but nobody can look them up or say them. */
export const TRANSCRIPTION = /\/(?=[^/\s]{0,40}[\u0250-\u02BB\u02C8-\u02D0æðŋθ])[^/\s]{1,40}\//gu;

export function wordsIn(text: string): Word[] {
  return matches(
    text.replace(TRANSCRIPTION, (sounds) => " ".repeat(sounds.length)),
    WORD,
    0,
  );
}

/** What its hyphens join. */
export function partsOf(word: Word): Word[] {
  return matches(word.text, PART, word.start);
}

function matches(text: string, pattern: RegExp, offset: number): Word[] {
  return Array.from(text.matchAll(pattern), ({ 0: text, index }) => ({
    text,
    start: offset + index,
    end: offset + index + text.length,
  }));
}

/** The same for any apostrophe, hyphen, punctuation and Markdown. It keeps the letter case. */
export function spellingOf(text: string): string {
  const words = wordsIn(text.replaceAll("*", "")).map((word) => word.text);
  return words.join(" ").replace(APOSTROPHE, "'").replace(HYPHEN, " ").normalize();
}

export function keyOf(text: string): string {
  return spellingOf(text).toLowerCase();
}

/** Finds whole words in a row, at or after `from` and wholly `within`. */
export type Finder = (wanted: string, within: Span, from?: number) => Span | undefined;

export function finderOf(words: Word[]): Finder {
  let keys = " ";
  const [byKeyStart, byKeyEnd] = [new Map<number, Word>(), new Map<number, Word>()];
  /** For each place in the text, the space before the key of the first word that starts there or later. */
  const places: number[] = [];
  for (const word of words) {
    while (places.length <= word.start) places.push(keys.length - 1);
    byKeyStart.set(keys.length - 1, word);
    keys += `${keyOf(word.text)} `;
    byKeyEnd.set(keys.length, word);
  }

  return (wanted, within, from = within.start) => {
    const key = ` ${keyOf(wanted)} `;
    const [start, end] = [places[from] ?? keys.length, places[within.end] ?? keys.length];
    const range = keys.slice(start, end + 1);
    for (let at = range.indexOf(key); at >= 0; at = range.indexOf(key, at + 1)) {
      const [first, last] = [byKeyStart.get(start + at), byKeyEnd.get(start + at + key.length)];
      if (first && last) return { start: first.start, end: last.end };
    }
  };
}

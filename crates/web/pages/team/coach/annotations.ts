// The coach's WordCards, laid over its reply. They come from a model: whatever part is missing, of the
// wrong type or not in the reply is passed over, and nothing takes its place.

import type { Prose, Span } from "./prose";
import { type Finder, finderOf, keyOf, partsOf, spellingOf, type Word, wordsIn } from "./words";

export interface Card {
  token: string;
  lemma: string;
  meaning: string;
  partOfSpeech: string;
  phonetic: string;
  syllables: string[];
  roots: string;
}

export interface Mark extends Span {
  kind: "core" | "phrase";
}

/** A word that can be opened. It has several cards if the reply uses it in several senses. */
export interface Entry extends Word {
  number: number;
  cards: Card[];
}

export interface Annotations {
  entries: Entry[];
  /** What is at each place in the prose. */
  entryAt: (Entry | undefined)[];
  markAt: (Mark | undefined)[];
}

const field = (value: unknown, name: string): unknown => Object(value)[name];
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const text = (value: unknown): string => (typeof value === "string" ? value.trim() : "");

export function annotate(prose: Prose, data: unknown): Annotations {
  const { length } = prose.text;
  const [words, cardsOf] = [wordsIn(prose.text), deckOf(list(field(data, "cards")))];
  const isLink = Array<boolean>(length).fill(false);
  for (const { start, end } of prose.links) isLink.fill(true, start, end);
  const hasCard = (word: Word) => cardsOf(word).length > 0;
  const entries = words
    .flatMap((word) => (!hasCard(word) && partsOf(word).some(hasCard) ? partsOf(word) : [word]))
    .filter((word) => !isLink[word.start] && (/\p{L}/u.test(word.text) || hasCard(word)))
    .map((word, number) => ({ ...word, number, cards: cardsOf(word) }));

  const entryAt = Array<Entry | undefined>(length);
  for (const entry of entries) entryAt.fill(entry, entry.start, entry.end);
  return { entries, entryAt, markAt: marksOf(list(field(data, "sentences")), finderOf(words), length) };
}

function deckOf(given: unknown[]): (word: Word) => Card[] {
  const deck = new Map<string, Card[]>();
  for (const card of given.map(cardOf).filter((card) => card.meaning || card.phonetic)) {
    const twins = deck.get(keyOf(card.token)) ?? [];
    if (!twins.some((twin) => twin.meaning === card.meaning)) deck.set(keyOf(card.token), [...twins, card]);
  }
  return (word) => {
    const cards = deck.get(keyOf(word.text)) ?? [];
    // "US" is not "us", where the coach has told them apart.
    const exact = cards.filter((card) => spellingOf(card.token) === spellingOf(word.text));
    return exact.length > 0 ? exact : cards;
  };
}

function cardOf(card: unknown): Card {
  return {
    token: text(field(card, "token")),
    lemma: text(field(card, "lemma")),
    meaning: text(field(card, "meaningZh")),
    partOfSpeech: text(field(card, "partOfSpeech")),
    phonetic: text(field(card, "phonetic")),
    syllables: list(field(card, "syllables")).map(text).filter(Boolean),
    roots: text(field(card, "roots")),
  };
}

function marksOf(sentences: unknown[], find: Finder, length: number): (Mark | undefined)[] {
  const all = { start: 0, end: length };
  /** What is said twice is annotated twice, so each search goes on from the last. */
  const inOrder = (within: Span) => {
    let from = within.start;
    return (annotation: unknown) => {
      const wanted = text(field(annotation, "text"));
      const found = find(wanted, within, from) ?? find(wanted, within);
      from = found?.end ?? from;
      return found;
    };
  };
  const [nextSentence, nextStray] = [inOrder(all), inOrder(all)];
  const clauses = sentences.flatMap((sentence) => {
    const whole = nextSentence(sentence);
    const nextClause = whole ? inOrder(whole) : nextStray;
    // A clause that another interrupts is not in the reply in one piece.
    return list(field(sentence, "clauses")).map((clause) => ({ clause, span: nextClause(clause) ?? whole }));
  });

  const markAt = Array<Mark | undefined>(length);
  function mark(kind: Mark["kind"], wanted: unknown, within: Span | undefined) {
    if (!within) return;
    let found = find(text(wanted), within);
    while (found && markAt.slice(found.start, found.end).some(Boolean))
      found = find(text(wanted), within, found.end);
    if (found) markAt.fill({ ...found, kind }, found.start, found.end);
  }
  for (const { clause, span } of clauses) mark("core", field(clause, "core"), span);
  for (const { clause, span } of clauses)
    for (const phrase of list(field(clause, "phrases"))) mark("phrase", phrase, span);
  return markAt;
}

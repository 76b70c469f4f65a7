import type { ReactNode } from "react";
import { language, type Translations, translated } from "./i18n";
import { useStore } from "./store";

/**
 * What would act on the text around it, or hide in it: terminal escapes and other controls, marks
 * that reorder text, and characters that draw nothing or pass for a space.
 */
const UNSEEN = /(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

function nameOf(character: string): string {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return { "\u001b": "ESC", "\r": "CR" }[character] ?? `U+${code}`;
}

/** For places that take only a string, such as a tooltip or a notification. */
export function spelledOut(text: string): string {
  return text.replace(UNSEEN, (character) => `‹${nameOf(character)}›`);
}

/** Text from a model, a tool or a file name, with every character on show and none in effect. */
export function Literal({ text }: { text: string }) {
  const parts: ReactNode[] = [];
  let shown = 0;
  for (const { 0: character, index } of text.matchAll(UNSEEN)) {
    parts.push(
      text.slice(shown, index),
      <span className="unseen" key={index}>
        {nameOf(character)}
      </span>,
    );
    shown = index + character.length;
  }
  return (
    <span className="literal">
      {parts}
      {text.slice(shown)}
    </span>
  );
}

/** A sentence in which backticks mark code. */
export function Prose({ text }: { text: string }) {
  return Array.from(text.matchAll(/`([^`]+)`|[^`]+|`/g), ({ 0: words, 1: code, index }) =>
    code ? (
      <code key={index}>
        <Literal text={code} />
      </code>
    ) : (
      <Literal key={index} text={words} />
    ),
  );
}

/** A phrase from the server, made to stand on its own. */
export function Sentence({ text, zh }: { text: string; zh?: Translations }) {
  const chosen = useStore(language);
  const shown = translated(text, zh, chosen);
  if (chosen === "zh-CN" && /\p{Script=Han}/u.test(shown)) return <Prose text={shown} />;
  return (
    <span lang="en">
      <Prose text={shown.charAt(0).toUpperCase() + shown.slice(1)} />
    </span>
  );
}

export function Block({ text }: { text: string }) {
  return (
    <pre className="block scrolling">
      <Literal text={text} />
    </pre>
  );
}

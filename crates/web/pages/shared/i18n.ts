import { createSavedStore, useStore } from "./store";

export const LANGUAGES = { en: "English", "zh-CN": "简体中文" };
export type Language = keyof typeof LANGUAGES;

export const language = createSavedStore<Language>("language", (saved) =>
  (saved ?? navigator.language).startsWith("zh") ? "zh-CN" : "en",
);

/** English gives a set of texts its shape, and every other language must fill it. */
export function dictionary<T>(texts: { en: T } & Record<Language, NoInfer<T>>): Record<Language, T> {
  return texts;
}

export function useDictionary<T>(texts: Record<Language, T>): T {
  return texts[useStore(language)];
}

/** The Chinese that a server sends beside its English sentences. */
export type Translations = Record<string, string>;

/** A server's sentence in the page's language. One that it sent without Chinese stays as it is. */
export function translated(text: string, zh: Translations = {}, into = language.get()): string {
  return (into === "zh-CN" && lookUp(zh, text)) || text;
}

/** "1 call", "2,000 calls". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Looks up a name from outside, which may be anything, even `constructor`. */
export function lookUp<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

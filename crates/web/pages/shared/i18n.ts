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

/** "1 call", "2,000 calls". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Looks up a name from outside, which may be anything, even `constructor`. */
export function lookUp<T>(table: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

import { spelledOut } from "../../shared/Literal";

/** Controls, and marks that reorder text. Joiners stay, since emoji and many scripts need them. */
const DISRUPTIVE = /(?![\n\t\r])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

export function tamed(text: string): string {
  return text.replace(DISRUPTIVE, spelledOut);
}

/** Prose from a person or a model. Commands, code and file names take the stricter `Literal`. */
export function Words({ text }: { text: string }) {
  return <bdi>{tamed(text)}</bdi>;
}

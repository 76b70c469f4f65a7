import { TRANSCRIPTION } from "./words";

export const TIP = /^[^\p{L}\n]*Tip\s*[:：]/iu;
const PHRASE_LIST = /Useful phrases\s*[:：].*/i;
const CHINESE = /[\p{sc=Han}\u3000-\u303F\uFF00-\uFFEF]+/gu;
const PICTURE = /[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]|\uFE0F|\u200D/gu;
const MIN_LETTERS = 3;
const MIN_LETTERS_PER_CHINESE_CHARACTER = 2;

/** The readable English of a message's prose, which may be none. */
export function spokenPart(prose: string): string {
  return prose
    .split("\n")
    .map((line) => line.replace(TIP, "").replace(PHRASE_LIST, "").replace(TRANSCRIPTION, ""))
    .filter(isEnglish)
    .map((line) => line.replace(CHINESE, " ").replace(PICTURE, "").replace(/\s+/g, " "))
    .map((line) =>
      line
        .replace(/ ?\( ?\)/g, "")
        .replace(/ (?=[,.!?;:](?!\w))/g, "")
        .trim(),
    )
    .join("\n");
}

function isEnglish(line: string): boolean {
  const count = (pattern: RegExp) => line.match(pattern)?.length ?? 0;
  const needed = Math.max(MIN_LETTERS, MIN_LETTERS_PER_CHINESE_CHARACTER * count(/\p{sc=Han}/gu));
  return count(/\p{sc=Latin}/gu) >= needed;
}

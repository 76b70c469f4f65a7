import { useDictionary } from "../../shared/i18n";
import { en } from "./en";
import { zh } from "./zh";

export function useTexts() {
  return useDictionary({ en, "zh-CN": zh });
}

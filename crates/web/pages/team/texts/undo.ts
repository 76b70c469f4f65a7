import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    button: "Undo this turn",
    title: "Take back the whole turn?",
    undone: (by: string, agent: string) => `${by} undid a turn of ${agent}.`,
  },
  "zh-CN": {
    button: "撤销本轮",
    title: "撤销整轮的改动？",
    undone: (by: string, agent: string) => `${by} 撤销了 ${agent} 的一轮改动。`,
  },
});

export function useUndoTexts() {
  return useDictionary(TEXTS);
}

import { counted, dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    changes: "What this changed",
    kinds: { created: "Created", modified: "Changed", emptied: "Emptied", deleted: "Deleted" },
    git: "Changed git's refs, index or settings",
    more: (count: number) => counted(count, "more file"),
    moreLines: (count: number) => `… ${counted(count, "more line")}`,
    lost: "Lost work",
    undone: "Undone",
    notSaved: "Not saved",
    noDiff: {
      text: "The contents are the same.",
      binary: "This is a binary file.",
      omitted: "This file is too large to show, or was not saved.",
      withheld: "This file holds secrets, so its contents are not shown.",
    },
    reaches: {
      call: { button: "Restore", title: "Take this back?" },
      file: { button: "Restore only this", title: "Restore this file?" },
      turn: { button: "Undo this turn", title: "Take back the whole turn?" },
    },
  },
  "zh-CN": {
    changes: "此调用的改动",
    kinds: { created: "新建", modified: "修改", emptied: "清空", deleted: "删除" },
    git: "改动了 git 的引用、索引或设置",
    more: (count: number) => `另有 ${count} 个文件`,
    moreLines: (count: number) => `…… 另有 ${count} 行`,
    lost: "丢失了工作",
    undone: "已撤销",
    notSaved: "未保存",
    noDiff: {
      text: "内容没有变化。",
      binary: "这是二进制文件。",
      omitted: "此文件过大无法显示，或未被保存。",
      withheld: "此文件含有机密，因此不显示其内容。",
    },
    reaches: {
      call: { button: "恢复", title: "撤销这次改动？" },
      file: { button: "仅恢复此项", title: "恢复此文件？" },
      turn: { button: "撤销本轮", title: "撤销整轮的改动？" },
    },
  },
});

export function useUndoTexts() {
  return useDictionary(TEXTS);
}

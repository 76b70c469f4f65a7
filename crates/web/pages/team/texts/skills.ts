import { counted, dictionary } from "../../shared/i18n";

export const skillTexts = dictionary({
  en: {
    count: (count: number) => counted(count, "skill"),
    learned: "Its own",
    snapshot: "Snapshot on the computer:",
  },
  "zh-CN": {
    count: (count: number) => `${count} 个技能`,
    learned: "自己保存",
    snapshot: "电脑上的快照：",
  },
});

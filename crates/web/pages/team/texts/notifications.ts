import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    approval: "Approval needed",
    decision: "A decision is needed",
    denial: "A call was denied",
    failure: "A turn failed",
    failedCheck: "The work ended with a failing check",
    finished: "Work is finished",
  },
  "zh-CN": {
    approval: "需要你的批准",
    decision: "需要你做决定",
    denial: "有调用被禁止",
    failure: "有一轮工作失败了",
    failedCheck: "工作已结束，但检查未通过",
    finished: "工作已完成",
  },
});

export function useNotificationTexts() {
  return useDictionary(TEXTS);
}

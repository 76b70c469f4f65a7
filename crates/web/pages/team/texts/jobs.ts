import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    limit: "Conversations at once",
    limitHint: "Further ones wait. One that waits for your approval does not count.",
    fallback: "Fall-back engine",
    fallbackHint: "Takes over during a rate limit, a spent quota or an outage.",
    noFallback: "None: wait for its own",
    tryNow: "Try now",
    check: "Check",
    checkFailed: (command: string) => `The check ${command} did not pass. The agent is asked to repair it.`,
    checkFailedForGood: (command: string) => `The check ${command} did not pass.`,
  },
  "zh-CN": {
    limit: "同时进行的对话数",
    limitHint: "其余对话会排队。正在等你批准的对话不计入。",
    fallback: "备用引擎",
    fallbackHint: "遇到限流、额度用尽或服务中断时由它接手。",
    noFallback: "无：等待原引擎恢复",
    tryNow: "立即重试",
    check: "检查",
    checkFailed: (command) => `检查 ${command} 未通过，已请智能体修复。`,
    checkFailedForGood: (command) => `检查 ${command} 未通过。`,
  },
});

export function useJobTexts() {
  return useDictionary(TEXTS);
}

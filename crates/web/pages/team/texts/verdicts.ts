import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    title: "Verdicts",
    field: "Command, path, rule or reason",
    kind: "Verdict",
    anyKind: "Any verdict",
    asked: "Asked",
    computer: "Computer",
    anyComputer: "Any computer",
    agent: "Agent",
    anyAgent: "Any agent",
    time: "Time",
    periods: {
      "": "Any time",
      hour: "Last hour",
      day: "Last 24 hours",
      week: "Last 7 days",
      month: "Last 30 days",
      custom: "Between…",
    },
    since: "From",
    until: "To",
    prompt: "A message, kept from the model",
    empty: "No verdicts yet",
    emptyHint: "What the guard makes of the agents' calls shows here, from every computer.",
    none: "No verdict matches",
    searchedTo: (time: string) => `Searched back to ${time}. Choose Older to go on.`,
  },
  "zh-CN": {
    title: "判定记录",
    field: "命令、路径、规则或原因",
    kind: "判定",
    anyKind: "全部判定",
    asked: "已询问",
    computer: "电脑",
    anyComputer: "全部电脑",
    agent: "智能体",
    anyAgent: "全部智能体",
    time: "时间",
    periods: {
      "": "全部时间",
      hour: "最近 1 小时",
      day: "最近 24 小时",
      week: "最近 7 天",
      month: "最近 30 天",
      custom: "自定义…",
    },
    since: "从",
    until: "到",
    prompt: "一条未发给模型的消息",
    empty: "暂无判定记录",
    emptyHint: "各台电脑上的守卫对智能体调用的判定都会显示在这里。",
    none: "没有匹配的判定",
    searchedTo: (time) => `已搜索到 ${time}。点击“较早”继续。`,
  },
});

export function useVerdictTexts() {
  return useDictionary(TEXTS);
}

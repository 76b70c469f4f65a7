import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    title: "Usage",
    period: "Period",
    periods: { "7": "7 days", "30": "30 days", "90": "90 days" },
    agent: "Agent",
    everyone: "All agents",
    others: "Others",
    chart: "Tokens a day",
    utc: "Days are in UTC",
    empty: "No tokens were used in this period",
    totals: "By agent",
    columns: ["Input", "Output", "Counted", "From cache"],
    counting: "Input and output count against a budget. Reads from the cache do not.",
    budgets: "Budgets today",
    noBudgets:
      "No budget is set. Give an agent one in its settings, or set `KING_AI_TOKEN_BUDGET` on a computer for all of them.",
    renewal: (time: string) => `Renews ${time}`,
    share: (spent: string, limit: string) => `${spent} of ${limit}`,
    states: { ample: "Within budget", low: "Running low", exhausted: "Stopped" },
    setBy: (computer: string) => `Default of ${computer}`,
    change: "Change",
    changeOf: (agent: string) => `Change the budget of ${agent}`,
    budget: "Daily token budget",
    budgetHint: "It warns at 80% and stops work at 100%.",
    computersOwn: "The computer's, if it has one",
  },
  "zh-CN": {
    title: "用量",
    period: "时段",
    periods: { "7": "7 天", "30": "30 天", "90": "90 天" },
    agent: "智能体",
    everyone: "全部智能体",
    others: "其他",
    chart: "每日 token 用量",
    utc: "按 UTC 日期统计",
    empty: "这段时间没有使用 token",
    totals: "按智能体",
    columns: ["输入", "输出", "计入预算", "缓存读取"],
    counting: "输入和输出计入预算，缓存读取不计。",
    budgets: "今日预算",
    noBudgets: "尚未设置预算。可以在智能体的设置中单独设置，或在电脑上用 `KING_AI_TOKEN_BUDGET` 统一设置。",
    renewal: (time: string) => `${time} 重置`,
    share: (spent: string, limit: string) => `${spent} / ${limit}`,
    states: { ample: "充足", low: "即将用完", exhausted: "已停止" },
    setBy: (computer: string) => `${computer} 的默认值`,
    change: "修改",
    changeOf: (agent: string) => `修改 ${agent} 的预算`,
    budget: "每日 token 预算",
    budgetHint: "用到 80% 时提醒，100% 时停止工作。",
    computersOwn: "沿用电脑的设置",
  },
});

export function useUsageTexts() {
  return useDictionary(TEXTS);
}

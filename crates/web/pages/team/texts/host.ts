import { dictionary, useDictionary } from "../../shared/i18n";

const en = {
  decisions: {
    title: "Decisions",
    empty: "No decisions",
    emptyHint: "One appears here when `king-ai host` needs a person.",
    waiting: (count: number) =>
      count === 1 ? "A decision waits for you." : `${count} decisions wait for you.`,
    show: "Show",
    earlier: "Earlier",
    card: "Needs your decision",
    askedBy: (name: string, role: string | undefined) => (role ? `${name}, as ${role}` : name),
    once: "Approving admits exactly this command, once.",
    advises: (name: string) => `${name} advises:`,
    conversation: "Open the conversation",
    note: "Note (optional)",
    approve: "Approve",
    refuse: "Refuse",
    used: "Carried out",
  },
  notices: {
    decided: (name: string, approved: boolean) => `${name} ${approved ? "approved" : "refused"} a decision.`,
    runRequested: (request: string, name: string, goal: string) =>
      `Run request ${request} from ${name}: ${goal}`,
  },
  kinds: { initiative: "Initiative", handoff: "Handoff", review: "Review", artifact: "Artifact" },
  acceptance: "Done when:",
};

const zh: typeof en = {
  decisions: {
    title: "决策",
    empty: "暂无决策",
    emptyHint: "当 `king-ai host` 需要由人决定时，会显示在这里。",
    waiting: (count) => `有 ${count} 项决策等你处理。`,
    show: "查看",
    earlier: "更早",
    card: "需要你决定",
    askedBy: (name, role) => (role ? `${name}（角色：${role}）` : name),
    once: "批准后，仅这条命令可执行一次。",
    advises: (name) => `${name} 的建议：`,
    conversation: "打开对话",
    note: "说明（可选）",
    approve: "批准",
    refuse: "拒绝",
    used: "已执行",
  },
  notices: {
    decided: (name, approved) => `${name} ${approved ? "批准" : "拒绝"}了一项决策。`,
    runRequested: (request, name, goal) => `来自 ${name} 的运行请求 ${request}：${goal}`,
  },
  kinds: { initiative: "计划", handoff: "交接", review: "评审", artifact: "产物" },
  acceptance: "验收标准：",
};

const texts = dictionary({ en, "zh-CN": zh });

export function useHostTexts() {
  return useDictionary(texts);
}

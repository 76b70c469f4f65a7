import { dictionary, useDictionary } from "../../shared/i18n";

const TEXTS = dictionary({
  en: {
    no_computer: () => "The conversation has no computer.",
    computer_revoked: (name: string) => `The computer ${name} was revoked.`,
    computer_offline: (name: string) => `The computer ${name} is offline.`,
    computer_busy: (name: string) => `The computer ${name} is running as many turns as it can.`,
    no_engine: (name: string) => `The agent's coding CLI is not installed on ${name}.`,
    folder_not_offered: (folder: string) => `The computer no longer offers ${folder}.`,
    folder_busy: () => "Another conversation is working in the same folder.",
    agent_left: (name: string) => `${name} has left the conversation.`,
    agent_paused: (name: string) => `${name} is paused.`,
    out_of_tokens: (name: string) =>
      `${name} has used today's tokens, and goes on at midnight UTC or with a higher budget.`,
    backing_off: (name: string, time: string) =>
      `The engine of ${name} is not available. The work resumes at ${time}.`,
    agent_busy: (name: string) => `${name} is working in other conversations.`,
    earlier_job: () => "The job that this one builds on is not done.",
    suspended: () => "The login of the person who saved it was revoked. Edit and save it to make it yours.",
    look: "Show",
  },
  "zh-CN": {
    no_computer: () => "这个对话还没有电脑。",
    computer_revoked: (name) => `电脑 ${name} 已被撤销。`,
    computer_offline: (name) => `电脑 ${name} 已离线。`,
    computer_busy: (name) => `电脑 ${name} 上同时进行的运行已达上限。`,
    no_engine: (name) => `${name} 上没有安装该智能体使用的编程 CLI。`,
    folder_not_offered: (folder) => `电脑已不再提供 ${folder}。`,
    folder_busy: () => "另一个对话正在同一文件夹中工作。",
    agent_left: (name) => `${name} 已离开该对话。`,
    agent_paused: (name) => `${name} 已暂停。`,
    out_of_tokens: (name) => `${name} 今日的 token 已用完，UTC 零点或提高预算后会继续。`,
    backing_off: (name, time) => `${name} 的引擎暂时不可用，工作将在 ${time} 自动继续。`,
    agent_busy: (name) => `${name} 正在其他对话中工作。`,
    earlier_job: () => "它所依赖的前一个作业尚未完成。",
    suspended: () => "保存它的成员已被撤销登录。编辑并保存后，它会以你的名义恢复。",
    look: "查看",
  },
});

export function useBlockerTexts() {
  return useDictionary(TEXTS);
}

import { dictionary, useDictionary } from "../../shared/i18n";
import type { Schemas } from "../api";
import { useTeam } from "../state/team";

const TEXTS = dictionary({
  en: {
    title: "People",
    hint: "Everyone here sees every conversation, can approve what the guard asks, and can have agents work on every paired computer.",
    onlyOwner: "Only the owner can invite people and revoke logins.",
    you: "You",
    standings: { owner: "Owner", member: "Member", revoked: "Revoked" },
    invite: "Invite",
    inviteTitle: "Invite a person",
    name: "Name",
    nameHint: "It stands beside their messages and approvals.",
    makeLink: "Make a link",
    linkFor: (name: string) => `Login link for ${name}`,
    linkHint: "It is shown only once. Send it in private: whoever has it is logged in under this name.",
    linkIsLocal:
      "This link works only on the server's own machine. For others, run `king-ai server` behind a TLS proxy, with `--public-url`.",
    done: "Done",
    renew: "Renew",
    renewTitle: (name: string) => `Give ${name} a new link?`,
    renewHint: "Their old link stops working at once.",
    revoke: "Revoke",
    revokeTitle: (name: string) => `Revoke the login of ${name}?`,
    revokeHint:
      "They are logged out at once, everywhere. The work that they asked for stops, and their schedules are suspended. Their messages, their approvals and the computers that they paired stay.",
    logOut: "Log out",
    logOutTitle: "Log out in this browser?",
    logOutHint:
      "Your drafts and unsent messages in this browser are deleted. You will need your link to log in again.",
    decisions: { approve: "approved", always_allow: "allowed it always", refuse: "refused" },
    ownDecisions: { approve: "You approved", always_allow: "You always allow", refuse: "You refused" },
  },
  "zh-CN": {
    title: "成员",
    hint: "每位成员都能查看所有对话、批准守卫的询问，并让智能体在任意已配对的电脑上工作。",
    onlyOwner: "只有所有者可以邀请成员或撤销登录。",
    you: "你",
    standings: { owner: "所有者", member: "成员", revoked: "已撤销" },
    invite: "邀请",
    inviteTitle: "邀请成员",
    name: "姓名",
    nameHint: "会显示在对方的消息和批准记录旁。",
    makeLink: "生成链接",
    linkFor: (name) => `${name} 的登录链接`,
    linkHint: "链接只显示这一次。请私下发送：任何拿到链接的人都能以此身份登录。",
    linkIsLocal:
      "此链接只能在服务所在的电脑上使用。要供其他电脑访问，请在 TLS 代理后运行 `king-ai server`，并加上 `--public-url`。",
    done: "完成",
    renew: "重发",
    renewTitle: (name) => `为 ${name} 生成新链接？`,
    renewHint: "旧链接会立即失效。",
    revoke: "撤销",
    revokeTitle: (name) => `撤销 ${name} 的登录？`,
    revokeHint:
      "对方会立即在所有设备上退出。其发起的工作会停止，日程会暂停；其消息、批准记录和配对的电脑会保留。",
    logOut: "退出登录",
    logOutTitle: "在此浏览器中退出登录？",
    logOutHint: "此浏览器中的草稿和未发送的消息会被删除。再次登录需要你的链接。",
    decisions: { approve: "已批准", always_allow: "已始终允许", refuse: "已拒绝" },
    ownDecisions: { approve: "你已批准", always_allow: "你已始终允许", refuse: "你已拒绝" },
  },
});

export function usePeopleTexts() {
  return useDictionary(TEXTS);
}

/** Who answered a card, and how. */
export function useSettledText(): (settled: Schemas["Settlement"]) => string {
  const [texts, { person }] = [usePeopleTexts(), useTeam()];
  return ({ by, decision }) =>
    by === person ? texts.ownDecisions[decision] : `${by} ${texts.decisions[decision]}`;
}

// The browser's notifications, for a person who has the page open and is looking elsewhere.

import { useEffect } from "react";
import { notify } from "../../shared/notifications";
import { linkTo } from "../../shared/route";
import type { Change } from "../api";
import { isWaiting } from "../decisions/state";
import { NAME } from "../texts";
import { useNotificationTexts } from "../texts/notifications";
import { isOpen, onChange, team } from "./team";

type Kind = keyof ReturnType<typeof useNotificationTexts>;

interface News {
  kind: Kind;
  /** The same for every change that tells of the same thing. */
  tag: string;
  conversation: string | null | undefined;
  /** It was answered, so its notification goes. */
  isOver?: boolean;
}

const REMEMBERED = 500;

/** By tag, also those that were not shown because the page had the focus. */
const told = new Map<string, Notification | undefined>();
/** The last completed turn of each conversation that has not come to rest since. */
const completed = new Map<string, string>();

function newsIn(change: Change): News | undefined {
  switch (change.type) {
    case "card": {
      const { id, conversation } = change.card;
      return { kind: "approval", tag: id, conversation, isOver: !isOpen(change.card, Date.now()) };
    }
    case "decision": {
      const { id, conversation } = change.decision;
      return { kind: "decision", tag: id, conversation, isOver: !isWaiting(change.decision, Date.now()) };
    }
    case "run_events": {
      const isDenied = change.events.some(
        ({ event }) => event.type === "tool_result" && event.verdict === "denied",
      );
      return isDenied
        ? { kind: "denial", tag: `denial ${change.run}`, conversation: change.conversation }
        : undefined;
    }
    case "message": {
      const { id, author, conversation } = change.message;
      const hasFailed = author.type === "system" && author.notice.type === "failed";
      return hasFailed ? { kind: "failure", tag: id, conversation } : undefined;
    }
    case "run":
      if (change.run.state === "completed") completed.set(change.run.conversation, change.run.id);
      else completed.delete(change.run.conversation);
      return undefined;
    case "conversation": {
      const { id, state } = change.conversation;
      const run = completed.get(id);
      if (!run || (state !== "done" && state !== "check_failed")) return undefined;
      completed.delete(id);
      return { kind: state === "done" ? "finished" : "failedCheck", tag: `end ${run}`, conversation: id };
    }
    default:
      return undefined;
  }
}

/** A notification names the conversation, and shows nothing that was said or run: a locked screen may show it. */
export function useNotifications() {
  const texts = useNotificationTexts();
  useEffect(() => {
    const life = new AbortController();
    const show = ({ kind, tag, conversation }: News) => {
      const body = team.get()?.conversations.find(({ id }) => id === conversation)?.title || NAME;
      const link =
        kind === "decision" ? linkTo("decisions") : linkTo("chat", { id: conversation ?? undefined });
      return notify({ title: texts[kind], body, tag, link });
    };
    onChange((change) => {
      const news = newsIn(change);
      if (news?.isOver && told.has(news.tag)) {
        told.get(news.tag)?.close();
        told.set(news.tag, undefined);
      }
      if (!news || news.isOver || told.has(news.tag)) return;
      told.set(news.tag, document.hasFocus() && !document.hidden ? undefined : show(news));
      const [oldest] = told.keys();
      if (oldest && told.size > REMEMBERED) told.delete(oldest);
    }, life.signal);
    return () => life.abort();
  }, [texts]);
}

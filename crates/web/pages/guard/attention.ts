import { useEffect, useRef } from "react";
import { notify } from "../shared/notifications";
import { linkTo } from "../shared/route";
import type { Approval } from "./api";
import { useTexts } from "./texts";

/** Counts the waiting calls in the tab's title, and announces each new one unless the page has the focus. */
export function useAttention(title: string, approvals: Approval[] | undefined) {
  const texts = useTexts().notifications;
  const count = approvals?.length ?? 0;
  useEffect(() => {
    const plain = document.title;
    document.title = count > 0 ? `(${count}) ${title}` : title;
    return () => {
      document.title = plain;
    };
  }, [title, count]);

  const known = useRef<Map<string, Notification | undefined>>(undefined);
  useEffect(() => {
    if (!approvals) return;
    const before = known.current;
    const announce = ({ approval_id: tag, held_until, command, tool_name }: Approval) => {
      if (!before || before.has(tag)) return before?.get(tag);
      if (document.hasFocus() && !document.hidden) return undefined;
      const body = command ?? tool_name ?? "";
      return notify({ title: held_until ? texts.held : texts.refused, body, tag, link: linkTo("approvals") });
    };
    const now = new Map(approvals.map((approval) => [approval.approval_id, announce(approval)]));
    for (const [id, notification] of before ?? []) if (!now.has(id)) notification?.close();
    known.current = now;
  }, [approvals, texts]);
}

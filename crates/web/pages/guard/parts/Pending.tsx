import type { ReactNode } from "react";
import { linkTo } from "../../shared/route";
import { useSteadyList } from "../../shared/steady";
import type { Approval } from "../api";
import { useTexts } from "../texts";
import { ApprovalCard } from "./ApprovalCard";

interface PendingProps {
  approvals: Approval[];
  /** How many cards to show. A held call is shown whatever this says. */
  room?: number;
  whenEmpty?: ReactNode;
}

export function Pending({ approvals, room = Number.POSITIVE_INFINITY, whenEmpty }: PendingProps) {
  const texts = useTexts().approvals;
  const { entries, listeners } = useSteadyList(
    approvals,
    (approval) => approval.approval_id,
    (approval) => (approval.held_until ? 0 : 1),
  );
  const shown = entries.filter(({ item }, place) => place < room || item.held_until);
  const hiddenCount = entries.filter((entry) => !entry.isGone && !shown.includes(entry)).length;
  return (
    <div className="stack pending" {...listeners}>
      {shown.map(({ item, isGone }) => (
        <ApprovalCard key={item.approval_id} approval={item} isGone={isGone} />
      ))}
      {hiddenCount > 0 && <a href={linkTo("approvals")}>{texts.more(hiddenCount)}</a>}
      {entries.length === 0 && whenEmpty}
    </div>
  );
}

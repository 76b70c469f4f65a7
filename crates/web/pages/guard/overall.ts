import { createContext, use } from "react";
import { lookUp } from "../shared/i18n";
import { useResource } from "../shared/resource";
import { api } from "./api";
import { FRESH } from "./live";

/** What the frame and most views need, loaded once for all of them. */
export function useOverallState() {
  const requests = useResource("approvals", api.approvals, FRESH.approvals);
  return {
    approvals: { ...requests, data: requests.data?.approvals },
    unused: requests.data?.unused ?? [],
    status: useResource("status", api.status, FRESH.setup).data,
    hooks: useResource("hooks", api.hooks, FRESH.setup),
    openAlerts: useResource("open alerts", countOpenAlerts, FRESH.lists).data,
  };
}

async function countOpenAlerts() {
  return (await api.alerts({ acknowledged: false, limit: 1 })).total_unacknowledged;
}

export const Overall = createContext<ReturnType<typeof useOverallState> | null>(null);

export function useOverall() {
  const overall = use(Overall);
  if (!overall) throw new Error("a view was rendered outside the dashboard");
  return overall;
}

/** A rule of the person's own has no title but its id. */
export function useRuleTitle(): (rule: string) => string {
  const titles = useOverall().status?.rule_titles ?? {};
  return (rule) => lookUp(titles, rule) ?? rule;
}

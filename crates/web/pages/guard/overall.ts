import { createContext, use } from "react";
import { useResource } from "../shared/resource";
import { api } from "./api";
import { FRESH } from "./live";

/** What the frame and most views need, loaded once for all of them. */
export function useOverallState() {
  return {
    approvals: useResource("approvals", api.approvals, FRESH.approvals),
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

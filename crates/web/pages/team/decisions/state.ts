// The decisions that host commands wait for. They are few, so each change loads them all again.

import { useEffect } from "react";
import { bodyOf } from "../../shared/http";
import { useResource } from "../../shared/resource";
import { createSignal, createStore, useStore } from "../../shared/store";
import { MINUTE, useNow } from "../../shared/time";
import { POST, type Schemas } from "../api";
import { connection, onChange } from "../state/team";

export type Decision = Schemas["HumanDecision"];

/** The oldest first. */
export const decisions = createStore<Decision[] | undefined>(undefined);

const FRESH = { signal: createSignal(), pause: 0 };

export function answer(body: Schemas["AnswerDecision"]) {
  return POST("/api/decisions/answer", { body });
}

export function isWaiting(decision: Decision, now: number): boolean {
  return !decision.answer && Date.parse(decision.expires_at) > now;
}

export function useWaitingDecisions(): Decision[] {
  const now = useNow(MINUTE);
  return useStore(decisions)?.filter((decision) => isWaiting(decision, now)) ?? [];
}

/** Keeps `decisions` current for as long as its component is shown. */
export function useDecisionFeed() {
  const { data } = useResource("decisions", () => bodyOf(POST("/api/decisions/list", { body: {} })), FRESH);
  useEffect(() => decisions.set(data?.decisions), [data]);
  useEffect(() => {
    const life = new AbortController();
    onChange(
      (change) => ["decision", "conversation_deleted"].includes(change.type) && FRESH.signal.fire(),
      life.signal,
    );
    const unsubscribe = connection.subscribe(() => connection.get() === "live" && FRESH.signal.fire());
    return () => {
      life.abort();
      unsubscribe();
      decisions.set(undefined);
    };
  }, []);
}

// The stream only says when to look again. Every view shows what the gateway last answered, so
// there is nothing to patch up after a gap.

import type { Freshness } from "../shared/resource";
import { createSignal, createStore } from "../shared/store";
import { type Connection, followStream } from "../shared/stream";
import { SECOND } from "../shared/time";
import { api, type StreamEvent } from "./api";

export const connection = createStore<Connection>("connecting");

const signals = { approvals: createSignal(), records: createSignal(), setup: createSignal() };

export const FRESH = {
  approvals: { signal: signals.approvals, pause: 0 },
  lists: { signal: signals.records, pause: SECOND / 5 },
  totals: { signal: signals.records, pause: SECOND },
  setup: { signal: signals.setup, pause: SECOND },
} satisfies Record<string, Freshness>;

/** Some changes make no event: a code expires, an agent is interrupted, hooks are installed. */
const QUIET_CHANGES_INTERVAL = 10 * SECOND;

export function refreshAll() {
  for (const signal of Object.values(signals)) signal.fire();
}

/** Each opening of the stream starts with the last records again. */
let lastRecord = 0;

function onEvent(event: StreamEvent) {
  if (event.type !== "decision" || event.record_id <= lastRecord) return;
  lastRecord = event.record_id;
  if (event.approval_id) signals.approvals.fire();
  if (document.hidden) return;
  signals.records.fire();
  if (event.event_type === "guard") signals.setup.fire();
}

/** Follows the gateway until the result is called. Only a visible tab counts as watching. */
export function goLive(): () => void {
  const stopFollowing = followStream({
    open: ({ isVisible, signal }) => api.stream({ types: "decision", watching: isVisible }, signal),
    onEvent,
    onConnection(state) {
      connection.set(state);
      // The numbers start again in an index that was made anew.
      lastRecord = 0;
      if (state === "live") refreshAll();
    },
  });
  const timer = setInterval(
    () => (document.hidden ? signals.approvals.fire() : refreshAll()),
    QUIET_CHANGES_INTERVAL,
  );
  return () => {
    stopFollowing();
    clearInterval(timer);
  };
}

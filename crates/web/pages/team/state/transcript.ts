// A run's events, folded into the steps that its card shows.

import { useEffect, useState } from "react";
import { api, insist, type Schemas } from "../api";
import { onChange } from "./team";

type RunEvent = Schemas["RunEvent"];
type EventOf<Type> = Extract<Schemas["TurnEvent"], { type: Type }>;

export type ToolStep = EventOf<"tool_call"> & { number: number; result?: EventOf<"tool_result"> };
export type WordsStep = { type: "text" | "thinking"; number: number; text: string };
export type Step = ToolStep | WordsStep;

interface Transcript {
  steps: Step[];
  /** The number of the last event that is in the steps. */
  seen: number;
  /** Where the current attempt's steps begin. */
  attemptStart: number;
  skills?: Schemas["SkillSnapshot"];
}

function folded(old: Transcript, events: RunEvent[]): Transcript {
  const steps = [...old.steps];
  let { seen, attemptStart, skills } = old;
  for (const { number, event } of events) {
    if (number <= seen) continue;
    seen = number;
    if (event.type === "skills") skills = event.snapshot;
    if (event.type === "attempt_failed") attemptStart = steps.length;
    if (event.type === "tool_call") steps.push({ ...event, number });
    if (event.type === "tool_result") {
      const index = steps.findLastIndex((step) => step.type === "tool_call" && step.call === event.call);
      if (index >= 0) steps[index] = { ...(steps[index] as ToolStep), result: event };
    }
    if (event.type === "text" || event.type === "thinking") {
      const last = steps.length > attemptStart ? steps.at(-1) : undefined;
      if (last?.type === event.type) steps[steps.length - 1] = { ...last, text: last.text + event.delta };
      else steps.push({ type: event.type, number, text: event.delta });
    }
  }
  return { steps, seen, attemptStart, skills };
}

/** The run's steps, and apart from them the words after the last, which are its reply so far. */
export function useTranscript(
  run: string,
  isWanted: boolean,
): Pick<Transcript, "steps" | "skills"> & { reply: string } {
  const [transcript, setTranscript] = useState<Transcript>({ steps: [], seen: -1, attemptStart: 0 });

  useEffect(() => {
    if (!isWanted) return;
    const life = new AbortController();
    const add = (events: RunEvent[]) => setTranscript((old) => folded(old, events));
    /** What the stream brings before the stored events are all here. */
    let early: RunEvent[] | undefined = [];
    onChange((change) => {
      if (change.type !== "run_events" || change.run !== run) return;
      if (early) early.push(...change.events);
      else add(change.events);
    }, life.signal);

    async function load(after?: number): Promise<void> {
      const { events, more } = await insist(() => api.runEvents({ run, after }), life.signal);
      add(events);
      if (more) return load(events.at(-1)?.number);
      add(early ?? []);
      early = undefined;
    }
    // It fails only when the card has gone, or at a logout.
    load().catch(() => {});
    return () => life.abort();
  }, [run, isWanted]);

  const { steps, attemptStart, skills } = transcript;
  const last = steps.length > attemptStart ? steps.at(-1) : undefined;
  return last?.type === "text"
    ? { steps: steps.slice(0, -1), skills, reply: last.text }
    : { steps, skills, reply: "" };
}

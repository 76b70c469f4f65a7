// A stretch of one conversation. However long that is, only a few hundred messages are held and drawn.

import { useEffect, useRef, useState } from "react";
import { api, type Change, insist, type Schemas } from "../api";
import { onChange, put } from "./team";

export type Timeline = Schemas["Timeline"];
export type Direction = "older" | "newer";

const PAGE = 50;
const MOST_MESSAGES = 6 * PAGE;

export function firstIn({ messages }: Timeline): number {
  return messages[0]?.number ?? 1;
}

export function lastIn({ messages }: Timeline): number {
  return messages.at(-1)?.number ?? 0;
}

/** Adds what joins on to the stretch, and lets go at its other end. */
function extended(old: Timeline, page: Timeline, direction: Direction): Timeline {
  const older = page.messages.filter(({ number }) => number < firstIn(old));
  const newer = page.messages.filter(({ number }) => number > lastIn(old));
  const all = [
    ...(older.at(-1)?.number === firstIn(old) - 1 ? older : []),
    ...old.messages,
    ...(newer[0]?.number === lastIn(old) + 1 ? newer : []),
  ];
  const messages = direction === "older" ? all.slice(0, MOST_MESSAGES) : all.slice(-MOST_MESSAGES);
  const [first, last] = [messages[0]?.number ?? 0, messages.at(-1)?.number ?? 0];
  const runs = page.runs
    .reduce(put, old.runs)
    .filter(
      (run) => !run.ended_at || (run.after_message >= first - PAGE && run.after_message <= last + PAGE),
    );
  const cards = page.cards.reduce(put, old.cards).filter((card) => runs.some((run) => run.id === card.run));
  return { messages, runs, cards };
}

function changed(old: Timeline, change: Change, conversation: string): Timeline {
  if (change.type === "message" && change.message.conversation === conversation) {
    const { message } = change;
    if (old.messages.some(({ id }) => id === message.id))
      return { ...old, messages: put(old.messages, message) };
    return extended(old, { messages: [message], runs: [], cards: [] }, "newer");
  }
  if (change.type === "run" && change.run.conversation === conversation) {
    return { ...old, runs: put(old.runs, change.run) };
  }
  if (change.type === "card" && change.card.conversation === conversation) {
    return { ...old, cards: put(old.cards, change.card) };
  }
  return old;
}

/** Opens at the end, or around the message numbered `around`. */
export function useTimeline(conversation: string, around: number | undefined) {
  const [timeline, setTimeline] = useState<Timeline>();
  const [error, setError] = useState<Error>();
  const extend = useRef((_: Direction) => {});

  useEffect(() => {
    const life = new AbortController();
    let current: Timeline | undefined;
    /** While a page is on its way: the changes that it may be too old to have. */
    let meanwhile: Change[] | undefined;
    const withChange = (old: Timeline, change: Change) => changed(old, change, conversation);

    async function load(before: number | undefined, direction: Direction) {
      if (meanwhile) return;
      meanwhile = [];
      try {
        const page = await insist(() => api.timeline({ conversation, before, limit: PAGE }), life.signal);
        current = meanwhile.reduce(withChange, current ? extended(current, page, direction) : page);
        setTimeline(current);
      } catch (error) {
        if (!life.signal.aborted) setError(error as Error);
      }
      meanwhile = undefined;
    }

    onChange((change) => {
      meanwhile?.push(change);
      current &&= withChange(current, change);
      setTimeline(current);
    }, life.signal);
    extend.current = (direction) =>
      current && load(direction === "older" ? firstIn(current) : lastIn(current) + 1 + PAGE, direction);
    load(around && around + PAGE / 2, "older");
    return () => life.abort();
  }, [conversation, around]);

  return { timeline, error, extend: (direction: Direction) => extend.current(direction) };
}

// A click must land on what the person aimed at, even in a list that changes by itself.

import { type MouseEvent, useEffect, useLayoutEffect, useRef, useState } from "react";

/** Longer than it takes to notice a change and hold back a click. */
export const SETTLING_TIME = 900;
const LINGERING_TIME = 2500;

/**
 * While the pointer is over the list, each item keeps its place: new ones join at the end, and one
 * that has gone stays on show. Otherwise items sort by rank and then by arrival, and go after a moment.
 */
export function useSteadyList<T>(items: T[], keyOf: (item: T) => string, rankOf: (item: T) => number) {
  const [isPointedAt, setPointedAt] = useState(false);
  const [kept, setKept] = useState({ source: items, shown: items, isPointedAt });
  if (kept.source !== items || kept.isPointedAt !== isPointedAt) {
    // A map keeps a key's first position and takes its last value.
    const shown = [...new Map([...kept.shown, ...items].map((item) => [keyOf(item), item])).values()];
    if (!isPointedAt) shown.sort((one, other) => rankOf(one) - rankOf(other));
    setKept({ source: items, shown, isPointedAt });
  }

  const goneCount = kept.shown.length - items.length;
  useEffect(() => {
    if (goneCount === 0 || isPointedAt) return;
    const dropGone = () =>
      setKept((old) => ({ ...old, shown: old.shown.filter((item) => old.source.includes(item)) }));
    const timer = setTimeout(dropGone, LINGERING_TIME);
    return () => clearTimeout(timer);
  }, [goneCount, isPointedAt]);

  return {
    entries: kept.shown.map((item) => ({ item, isGone: !kept.source.includes(item) })),
    listeners: { onPointerOver: () => setPointedAt(true), onPointerLeave: () => setPointedAt(false) },
  };
}

/** Tells whether an element has been where it is for long enough that a click on it was meant. */
export function useSettled() {
  const element = useRef<HTMLDivElement>(null);
  const last = useRef({ top: Number.NaN, layout: "", movedAt: 0 });
  const [isSettled, setSettled] = useState(false);

  const [look] = useState(() => () => {
    const top = element.current?.getBoundingClientRect().top ?? 0;
    const layout = `${Math.round(top + scrollY)} ${document.documentElement.scrollHeight}`;
    // The person's own scrolling changes `top` alone.
    const hasMoved = top !== last.current.top && layout !== last.current.layout;
    last.current = { top, layout, movedAt: hasMoved ? performance.now() : last.current.movedAt };
    const hasSettled = performance.now() - last.current.movedAt > SETTLING_TIME;
    setSettled(hasSettled);
    return hasSettled;
  });

  useLayoutEffect(() => {
    look();
    const timer = setInterval(look, 100);
    return () => clearInterval(timer);
  }, [look]);

  /** A key press goes to the focused button wherever that is, so it is always meant. */
  const isMeant = (click: MouseEvent) => click.detail === 0 || look();
  return { element, isSettled, isMeant };
}

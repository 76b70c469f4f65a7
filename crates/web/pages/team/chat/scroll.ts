import { useEffect, useLayoutEffect, useRef, useState } from "react";

const NEAR_THE_END = 24;

/**
 * Keeps the reader's place while the content changes: at the end if they were there, and otherwise on
 * the entry at the top. Safari has no scroll anchoring of its own.
 */
export function useSteadyScroll(startsAtEnd: boolean, hasTheEnd: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const [isAtEnd, setAtEnd] = useState(startsAtEnd);
  const [place] = useState(() => ({
    follows: startsAtEnd,
    hasTheEnd,
    top: 0,
    anchor: undefined as HTMLElement | undefined,
    anchorTop: 0,
  }));

  const [{ note, restore }] = useState(() => ({
    note() {
      const view = scroller.current;
      if (!view) return;
      const isNearEnd = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_THE_END;
      // Content that has grown since the last look is no reason to stop following.
      place.follows = place.hasTheEnd && (isNearEnd || (place.follows && view.scrollTop >= place.top));
      place.top = view.scrollTop;
      const entries = [...view.querySelectorAll<HTMLElement>("article")];
      place.anchor = entries.find((entry) => entry.offsetTop + entry.offsetHeight > place.top);
      place.anchorTop = place.anchor?.offsetTop ?? 0;
      setAtEnd(place.follows);
    },
    restore() {
      const view = scroller.current;
      if (!view) return;
      const hasScrolledUp =
        view.scrollTop < Math.min(place.top, view.scrollHeight - view.clientHeight) - NEAR_THE_END;
      const shift = place.anchor?.isConnected ? place.anchor.offsetTop - place.anchorTop : 0;
      if (place.follows && !hasScrolledUp) view.scrollTop = view.scrollHeight;
      else if (shift !== 0) view.scrollTop += shift;
      note();
    },
  }));

  useLayoutEffect(() => {
    place.hasTheEnd = hasTheEnd;
    restore();
  });
  useEffect(() => {
    const observer = new ResizeObserver(restore);
    for (const box of [scroller.current, scroller.current?.firstElementChild]) if (box) observer.observe(box);
    return () => observer.disconnect();
  }, [restore]);

  return {
    scroller,
    isAtEnd,
    onScroll: note,
    /** For a person who opens something, and wants it to stay where it is. */
    hold() {
      place.follows = false;
    },
    toEnd() {
      Object.assign(place, { follows: true, top: 0 });
      restore();
    },
  };
}

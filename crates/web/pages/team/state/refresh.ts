import { useEffect, useEffectEvent, useState } from "react";
import type { Resource } from "../../shared/resource";

const TYPING_PAUSE = 250;

/** For data that the stream does not tell of. A hidden tab asks nothing, and catches up when it is shown. */
export function useRefresh({ reload }: Resource<unknown>, interval: number) {
  const refresh = useEffectEvent(() => {
    if (!document.hidden) reload();
  });
  useEffect(() => {
    const life = new AbortController();
    const timer = setInterval(() => refresh(), interval);
    document.addEventListener("visibilitychange", () => refresh(), { signal: life.signal });
    return () => {
      clearInterval(timer);
      life.abort();
    };
  }, [interval]);
}

/** The value, once typing has paused. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

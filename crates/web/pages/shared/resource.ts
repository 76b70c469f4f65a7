import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Signal } from "./store";

export interface Resource<T> {
  data: T | undefined;
  error: Error | undefined;
  reload: () => void;
}

export interface Freshness {
  /** Fires whenever the server's data may have. */
  signal: Signal;
  /** The least time between two loads, in milliseconds. */
  pause: number;
}

/**
 * Loads now, when `key` changes, and after each signal. Loads never overlap, so the newest answer
 * is always the one shown, and any number of signals during one load cause one more.
 */
export function useResource<T>(
  key: string,
  load: () => Promise<T>,
  { signal, pause }: Freshness,
): Resource<T> {
  const [state, setState] = useState<{ data?: T; error?: Error }>({});
  const loadLatest = useEffectEvent((_key: string) => load());
  const reload = useRef(() => {});

  useEffect(() => {
    let [isWanted, isLoading, isStale] = [true, false, false];
    async function refresh() {
      isStale = true;
      if (isLoading) return;
      isLoading = true;
      while (isStale && isWanted) {
        isStale = false;
        try {
          const data = await loadLatest(key);
          if (isWanted) setState({ data });
        } catch (error) {
          if (isWanted) setState(({ data }) => ({ data, error: error as Error }));
        }
        if (pause > 0) await new Promise((resume) => setTimeout(resume, pause));
      }
      isLoading = false;
    }
    reload.current = refresh;
    refresh();
    const unsubscribe = signal.subscribe(refresh);
    return () => {
      isWanted = false;
      unsubscribe();
    };
  }, [key, signal, pause]);

  return { data: state.data, error: state.error, reload: () => reload.current() };
}

/** Something that the person sets off, and how it is going. */
export function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  async function run(action: () => Promise<unknown>) {
    setState({ isBusy: true });
    try {
      await action();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
    }
  }
  return { ...state, run };
}

import { useEffect, useEffectEvent, useRef, useState } from "react";
import { language } from "./i18n";
import { createSignal, type Signal } from "./store";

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

/** For what stays as it was loaded, so that nothing moves while the person reads it. */
export const UNCHANGING: Freshness = { signal: createSignal(), pause: 0 };

/**
 * Loads now, when `key` changes, after each signal, and in each new language. Loads never overlap, so the newest answer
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
    const subscriptions = [signal.subscribe(refresh), language.subscribe(refresh)];
    return () => {
      isWanted = false;
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }, [key, signal, pause]);

  return { data: state.data, error: state.error, reload: () => reload.current() };
}

/** A request of the person's got no answer. That stays true when the server is back. */
export class UnsentError extends Error {}

/**
 * Something that the person sets off, and how it is going. It stays busy for `rest` milliseconds
 * more, for a list in which another row's button may have moved under the pointer.
 */
export function useAction(rest = 0) {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  async function run(action: () => Promise<unknown>) {
    setState({ isBusy: true });
    try {
      await action();
      if (rest > 0) await new Promise((resume) => setTimeout(resume, rest));
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error instanceof TypeError ? new UnsentError() : (error as Error) });
    }
  }
  return { ...state, run };
}

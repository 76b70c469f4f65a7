import { useSyncExternalStore } from "react";

/** One value that lives outside React, and that components can follow. */
export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let value = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

const SAVED = "kingsentry.v1.";

/** A store that outlasts the page and is shared between its tabs. */
export function createSavedStore<T extends string>(
  name: string,
  parse: (saved: string | null) => T,
): Store<T> {
  const key = SAVED + name;
  const store = createStore(parse(localStorage.getItem(key)));
  addEventListener("storage", (event) => {
    if (event.key === key) store.set(parse(event.newValue));
  });
  return {
    ...store,
    set(value) {
      localStorage.setItem(key, value);
      store.set(value);
    },
  };
}

export function removeSaved(name: string) {
  localStorage.removeItem(SAVED + name);
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** A store that holds nothing but the news that something happened. */
export interface Signal extends Pick<Store<never>, "subscribe"> {
  fire(): void;
}

export function createSignal(): Signal {
  const { set, subscribe } = createStore(null);
  return { subscribe, fire: () => set(null) };
}

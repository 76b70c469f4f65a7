import { createSavedStore, createStore, type Store, useStore } from "../../shared/store";

/** A value that outlasts the page and is shared between its tabs. */
export function createSavedValue<T>(name: string, initial: T): Store<T> {
  const json = createSavedStore<string>(name, (saved) => saved ?? "");
  const parsed = (): T => {
    try {
      return JSON.parse(json.get());
    } catch {
      return initial;
    }
  };
  const store = createStore(parsed());
  json.subscribe(() => store.set(parsed()));
  return {
    ...store,
    set(value) {
      try {
        json.set(JSON.stringify(value));
      } catch {
        // The browser's storage is full. What was typed must at least stay on the screen.
        store.set(value);
      }
    },
  };
}

/** Saved values by name. One that is `undefined` takes no room. */
export function createSavedTable<T>(name: string) {
  const table = createSavedValue<[string, T][]>(name, []);
  const find = (entries: [string, T][], key: string) => entries.find(([each]) => each === key)?.[1];
  return {
    get: (key: string) => find(table.get(), key),
    useValue: (key: string) => find(useStore(table), key),
    set(key: string, value: T | undefined) {
      const others = table.get().filter(([each]) => each !== key);
      table.set(value === undefined ? others : [...others, [key, value]]);
    },
  };
}

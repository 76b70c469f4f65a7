import { createSavedStore, createStore, type Store } from "../../shared/store";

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

// What a person has typed and not yet handed in. People may share a browser, so each has their own.

import { token } from "../../shared/http";
import { createSavedStore, createStore, type Store, useStore } from "../../shared/store";
import type { Schemas } from "../api";

/** What ends the names of the person's values. There is none until the server has said who is logged in. */
const suffix = createStore<string | undefined>(undefined);
token.subscribe(() => suffix.set(undefined));

export function loadSavedValuesOf({ tenant, person }: Schemas["Overview"]) {
  // Version 0.1.0 had only this person, and stored their values under the bare names.
  const next = tenant === "default" && person === "owner" ? "" : `.${JSON.stringify([tenant, person])}`;
  if (next !== suffix.get()) suffix.set(next);
}

/** A value that outlasts the page and is shared between its tabs. Between logins it is `initial`. */
export function createSavedValue<T>(name: string, initial: T): Store<T> {
  const store = createStore(initial);
  let json: Store<string> | undefined;
  function load() {
    try {
      store.set(JSON.parse(json?.get() ?? ""));
    } catch {
      store.set(initial);
    }
  }
  suffix.subscribe(() => {
    const end = suffix.get();
    json = end === undefined ? undefined : createSavedStore<string>(name + end, (saved) => saved ?? "");
    json?.subscribe(load);
    load();
  });
  return {
    ...store,
    set(value) {
      try {
        json?.set(JSON.stringify(value));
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

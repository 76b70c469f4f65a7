// What a person has typed and not yet handed in. People may share a browser, so each has their own.

import { token } from "../../shared/http";
import { createSavedStore, createStore, removeSaved, type Store, useStore } from "../../shared/store";
import type { Schemas } from "../api";

/** What ends the names of the person's values. There is none until the server has said who is logged in. */
const suffix = createStore<string | undefined>(undefined);
/** The last `suffix`. It outlasts the page, since a login may be revoked while that is closed. */
const lastSuffix = createSavedStore("team.writer", (saved) => saved ?? "");
const names: string[] = [];

token.subscribe(() => {
  suffix.set(undefined);
  // Logged out, or revoked. Following another person's link is neither.
  if (token.get() === "") for (const name of names) removeSaved(name + lastSuffix.get());
});

export function loadSavedValuesOf({ tenant, person }: Schemas["Overview"]) {
  // Most servers have only this person, whose values go by the bare names.
  const next = tenant === "default" && person === "owner" ? "" : `.${JSON.stringify([tenant, person])}`;
  lastSuffix.set(next);
  if (next !== suffix.get()) suffix.set(next);
}

/** A value that outlasts the page and is shared between its tabs. Between logins it is `initial`. */
export function createSavedValue<T>(name: string, initial: T): Store<T> {
  names.push(name);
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

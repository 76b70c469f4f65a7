import { createStore } from "./store";

/** The part of the address after `#`, so that the server has only one page to serve. */
export interface Route {
  view: string;
  query: URLSearchParams;
}

type Query = Record<string, string | undefined>;

function current(): Route {
  const [, view = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, query: new URLSearchParams(query) };
}

export const route = createStore(current());
addEventListener("hashchange", () => route.set(current()));

export function linkTo(view: string, query: Query = {}): string {
  const search = new URLSearchParams(
    Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]),
  );
  return `#/${view}${search.size > 0 ? `?${search}` : ""}`;
}

/** Changes the view's query without adding a step to the browser's history. */
export function amendQuery(changes: Query): void {
  const { view, query } = route.get();
  history.replaceState(null, "", linkTo(view, { ...Object.fromEntries(query), ...changes }));
  route.set(current());
}

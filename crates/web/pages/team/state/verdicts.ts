// A search of the verdicts, as the address describes it.

import { useEffect, useState } from "react";
import { bodyOf } from "../../shared/http";
import { lookUp } from "../../shared/i18n";
import { usePages } from "../../shared/Pager";
import { useResource } from "../../shared/resource";
import { createSignal } from "../../shared/store";
import { DAY, HOUR, MINUTE, SECOND } from "../../shared/time";
import { type Change, POST, type Schemas } from "../api";
import { connection, onChange } from "./team";

type Search = Schemas["SearchVerdicts"];
type Page = Schemas["VerdictPage"];

const PERIODS: Record<string, number> = { hour: HOUR, day: DAY, week: 7 * DAY, month: 30 * DAY };
const PAGE_SIZE = 50;
/** The server reads 50,000 verdicts a call. After a million, the person says whether to go on. */
const MOST_CALLS = 20;
const TYPING_PAUSE = 200;

const LIVE = { signal: createSignal(), pause: 2 * SECOND };

/** `undefined` for a field that is empty or half typed. */
function timeIn(local: string | null, later = 0): string | undefined {
  const time = new Date(Date.parse(local ?? "") + later);
  return time.getFullYear() <= 9999 ? time.toISOString() : undefined;
}

function searchIn(query: URLSearchParams): Search {
  const period = lookUp(PERIODS, query.get("period") ?? "");
  const isCustom = query.get("period") === "custom";
  const since = period === undefined ? undefined : new Date(Date.now() - period).toISOString();
  return {
    query: query.get("q"),
    kind: query.get("kind") as Search["kind"],
    computer: query.get("computer"),
    agent: query.get("agent"),
    since: isCustom ? timeIn(query.get("since")) : since,
    // The field names a minute, and the person means all of it.
    until: isCustom ? timeIn(query.get("until"), MINUTE) : undefined,
  };
}

async function load(search: Search, isWanted: () => boolean): Promise<Page> {
  const verdicts: Page["verdicts"] = [];
  let { cursor } = search;
  for (let calls = 1; ; calls++) {
    const body = { ...search, cursor, limit: PAGE_SIZE - verdicts.length };
    const page = await bodyOf(POST("/api/verdicts", { body }));
    verdicts.push(...page.verdicts);
    cursor = page.next;
    if (verdicts.length === PAGE_SIZE) return { ...page, verdicts, searched_to: undefined };
    if (!cursor || calls === MOST_CALLS || !isWanted()) return { ...page, verdicts };
  }
}

function isNews(change: Change): boolean {
  if (change.type === "run_events") return change.events.some(({ event }) => event.type === "tool_result");
  return change.type === "card" || (change.type === "run" && !!change.run.ended_at);
}

/** Follows `value` once it has stood still for a moment. */
function useAtRest(value: string): string {
  const [resting, setResting] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setResting(value), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [value]);
  return resting;
}

/** What has been loaded last, and so whether a search that is under way has been overtaken. */
let latest = "";

export function useVerdicts(query: URLSearchParams) {
  const filter = useAtRest(query.toString());
  const pages = usePages<string>(filter);
  const found = useResource(
    pages.key,
    () => {
      latest = pages.key;
      return load(
        { ...searchIn(new URLSearchParams(filter)), cursor: pages.cursor },
        () => latest === pages.key,
      );
    },
    LIVE,
  );

  // A search for words may read a million verdicts, so only the plain list follows the stream.
  const follows = !query.get("q") && pages.cursor === undefined;
  useEffect(() => {
    if (!follows) return;
    const life = new AbortController();
    onChange((change) => isNews(change) && LIVE.signal.fire(), life.signal);
    const unsubscribe = connection.subscribe(LIVE.signal.fire);
    return () => {
      life.abort();
      unsubscribe();
    };
  }, [follows]);

  return { found, pages, isFiltered: filter !== "" };
}

import { useState } from "react";
import { Button, Search, Select } from "../../shared/controls";
import { Literal, spelledOut } from "../../shared/Literal";
import { Pager, usePages } from "../../shared/Pager";
import { useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Empty, Heading, Loaded, Panel } from "../../shared/surfaces";
import { api, type Entry } from "../api";
import { FRESH } from "../live";
import { useOverall, useRuleTitle } from "../overall";
import { EntryRow } from "../parts/EntryRow";
import { useShortPath } from "../parts/labels";
import { useTexts } from "../texts";

/** The feed's parameters, under the same names in the page's address, and a day in place of its two ends. */
const FILTERS = [
  "q",
  "decision",
  "outcome",
  "event_type",
  "min_risk",
  "source_framework",
  "rule",
  "directory",
  "day",
] as const;
type Filters = Partial<Record<(typeof FILTERS)[number], string>>;

export function Activity() {
  const { activity: texts, views } = useTexts();
  const { query } = useStore(route);
  const filters: Filters = Object.fromEntries(
    FILTERS.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])),
  );
  const pages = usePages(JSON.stringify(filters));
  const min_risk = (["medium", "high", "critical"] as const).find((risk) => risk === filters.min_risk);
  const { day, ...parameters } = filters;
  const load = async () => ({
    key: pages.key,
    ...(await api.feed({ ...parameters, ...endsOf(day), min_risk, before: pages.cursor })),
  });
  const feed = useResource(pages.key, load, FRESH.lists);

  const nothing =
    Object.keys(filters).length > 0 ? (
      <Empty icon="search" title={texts.noMatch}>
        <a href={linkTo("activity")}>{texts.clear}</a>
      </Empty>
    ) : (
      <Empty icon="pulse" title={texts.none} hint={texts.noneHint} />
    );
  return (
    <>
      <Heading title={views.activity} hint={texts.hint} />
      <FilterBar filters={filters} />
      <Panel>
        <Loaded from={feed}>
          {({ key, entries, next_before }) => (
            <>
              {entries.length === 0 ? nothing : <LiveRows key={key} entries={entries} />}
              <Pager pages={pages} next={next_before} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}

/** Midnight to midnight, in the browser's time zone. */
function endsOf(day: string | undefined) {
  const [start, end] = [new Date(`${day}T00:00`), new Date(`${day}T24:00`)];
  return Number.isNaN(start.getTime()) ? {} : { since: start.toISOString(), until: end.toISOString() };
}

function FilterBar({ filters }: { filters: Filters }) {
  const { activity: texts, decisions, eventTypes, risks } = useTexts();
  const ruleTitle = useRuleTitle();
  const clis = Object.fromEntries(
    useOverall().hooks.data?.map(({ framework, title }) => [framework, title]) ?? [],
  );
  const [projects, shorten] = [useResource("projects", api.projects, FRESH.setup).data ?? [], useShortPath()];
  const bind = (name: keyof Filters) => ({
    value: filters[name] ?? "",
    onChange: (value: string) => amendQuery({ [name]: value }),
  });
  const riskOptions = {
    "": texts.anyRisk,
    medium: texts.atLeast(risks.medium),
    high: texts.atLeast(risks.high),
    critical: risks.critical,
  };
  return (
    <search className="toolbar filters">
      <Search label={texts.search} {...bind("q")} />
      <Select<string>
        label={texts.decision}
        options={{ "": texts.anyDecision, "defer,block": texts.stopped, ...decisions }}
        {...bind("outcome")}
      />
      <Select<string>
        label={texts.type}
        options={{ "": texts.anyType, ...eventTypes }}
        {...bind("event_type")}
      />
      <Select<string> label={texts.risk} options={riskOptions} {...bind("min_risk")} />
      <Select<string>
        label={texts.cli}
        options={{ "": texts.anyCli, ...clis }}
        {...bind("source_framework")}
      />
      <Select<string>
        label={texts.project}
        options={{
          "": texts.anyProject,
          ...Object.fromEntries(projects.map((path) => [path, spelledOut(shorten(path))])),
        }}
        {...bind("directory")}
      />
      <input
        type="date"
        aria-label={texts.day}
        value={filters.day ?? ""}
        onChange={(event) => amendQuery({ day: event.target.value })}
      />
      {filters.rule && (
        <Button icon="cross" title={texts.clear} onClick={() => amendQuery({ rule: undefined })}>
          <Literal text={ruleTitle(filters.rule)} />
        </Button>
      )}
    </search>
  );
}

/** Stands still while a row is open, so that what is being read does not run away. */
function LiveRows({ entries }: { entries: Entry[] }) {
  const texts = useTexts().activity;
  const [reading, setReading] = useState<{ rows: string[]; entries: Entry[] }>();
  const shown = reading?.entries ?? entries;

  function toggle(row: string, isOpen: boolean) {
    const rows = (reading?.rows ?? []).filter((other) => other !== row).concat(isOpen ? [row] : []);
    setReading(rows.length > 0 ? { rows, entries: shown } : undefined);
  }
  return (
    <>
      <div className="rows entries">
        {shown.map((entry) => (
          <EntryRow
            key={entry.event_id}
            entry={entry}
            onToggle={(isOpen) => toggle(entry.event_id, isOpen)}
          />
        ))}
      </div>
      {shown[0]?.event_id !== entries[0]?.event_id && (
        <div className="floating">
          <Button kind="primary" icon="pulse" onClick={() => setReading(undefined)}>
            {texts.showNew}
          </Button>
        </div>
      )}
    </>
  );
}

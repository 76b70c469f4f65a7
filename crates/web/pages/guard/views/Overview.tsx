import { Segments } from "../../shared/controls";
import { Literal } from "../../shared/Literal";
import { NotificationsButton } from "../../shared/NotificationsButton";
import { useResource } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { createSavedStore, useStore } from "../../shared/store";
import { Empty, Heading, Loaded, Notice, Panel } from "../../shared/surfaces";
import { DAY, HOUR, SECOND } from "../../shared/time";
import { api } from "../api";
import { connection, FRESH } from "../live";
import { useOverall, useRuleTitle } from "../overall";
import { Chart, total } from "../parts/Chart";
import { EntryRow } from "../parts/EntryRow";
import { Pending } from "../parts/Pending";
import { useTexts } from "../texts";
import { useNeedsFixing } from "./Hooks";

const PERIODS = {
  hour: { window_seconds: HOUR / SECOND, buckets: 30 },
  day: { window_seconds: DAY / SECOND, buckets: 24 },
  week: { window_seconds: (7 * DAY) / SECOND, buckets: 28 },
  month: { window_seconds: (30 * DAY) / SECOND, buckets: 30 },
};
const STOPPED_ROWS = 10;
const TOP_RULES = 5;

const chosenPeriod = createSavedStore("period", (saved) =>
  saved && Object.hasOwn(PERIODS, saved) ? (saved as keyof typeof PERIODS) : "day",
);

export function Overview() {
  const [texts, period, { approvals }] = [useTexts().overview, useStore(chosenPeriod), useOverall()];
  const series = useResource(period, () => api.series(PERIODS[period]), FRESH.totals);
  const buckets = series.data?.buckets;
  const tally = buckets && texts.tally(total(buckets), total(buckets, ["defer"]), total(buckets, ["block"]));
  return (
    <>
      <Heading title={useHeadline()} hint={tally ?? "\u00a0"}>
        <div className="toolbar">
          <NotificationsButton />
          <Segments label={texts.period} options={texts.periods} value={period} onChange={chosenPeriod.set} />
        </div>
      </Heading>
      <Loaded from={approvals}>{(list) => <Pending approvals={list} room={2} />}</Loaded>
      <Concerns />
      <div className="overview">
        <Stopped seconds={PERIODS[period].window_seconds} />
        <div className="stack">
          <Panel title={texts.chart}>
            <Loaded from={series}>{(data) => <Chart series={data} />}</Loaded>
          </Panel>
          <TopRules seconds={PERIODS[period].window_seconds} />
        </div>
      </div>
    </>
  );
}

/** The most pressing thing. It says "nothing" only when all the answers are in. */
function useHeadline(): string {
  const { overview: texts, views } = useTexts();
  const { approvals, openAlerts, hooks } = useOverall();
  const hookProblem = useHookProblem();
  const isCurrent = useStore(connection) === "live" && approvals.data && !approvals.error;
  if (approvals.data?.length) return texts.waiting(approvals.data.length);
  if (openAlerts) return texts.alerts(openAlerts);
  if (hookProblem) return texts.hooks;
  return isCurrent && hooks.data && openAlerts === 0 ? texts.calm : views.overview;
}

function useHookProblem(): string | undefined {
  const [texts, hooks] = [useTexts().overview, useOverall().hooks.data];
  const unguarded = useNeedsFixing(hooks).map(({ title }) => title);
  if (unguarded.length) return texts.unguarded(unguarded);
  return hooks?.every(({ ready }) => !ready) ? texts.noHooks : undefined;
}

function Concerns() {
  const { overview: texts, seeAll } = useTexts();
  const [{ openAlerts }, hookProblem] = [useOverall(), useHookProblem()];
  return (
    <div className="concerns">
      {!!openAlerts && (
        <Notice tone="neutral" icon="bell">
          <p>{texts.alerts(openAlerts)}</p>
          <a href={linkTo("alerts")}>{seeAll}</a>
        </Notice>
      )}
      {hookProblem && (
        <Notice tone="warn" icon="plug">
          <p>{hookProblem}</p>
          <a href={linkTo("hooks")}>{texts.fix}</a>
        </Notice>
      )}
    </div>
  );
}

function Stopped({ seconds }: { seconds: number }) {
  const { overview: texts, seeAll } = useTexts();
  const query = {
    outcome: "defer,block",
    window_seconds: seconds,
    waived: false,
    limit: STOPPED_ROWS,
  } satisfies Parameters<typeof api.feed>[0];
  const feed = useResource(`${seconds}`, () => api.feed(query), FRESH.lists);
  return (
    <Panel
      title={texts.stopped}
      action={<a href={linkTo("activity", { outcome: query.outcome })}>{seeAll}</a>}
    >
      <Loaded from={feed}>
        {({ entries }) => (
          <div className="rows entries">
            {entries.map((entry) => (
              <EntryRow key={entry.event_id} entry={entry} />
            ))}
            {entries.length === 0 && (
              <Empty icon="shield" title={texts.nothingStopped} hint={texts.nothingStoppedHint} />
            )}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

function TopRules({ seconds }: { seconds: number }) {
  const [texts, ruleTitle] = [useTexts().overview, useRuleTitle()];
  const summary = useResource(`${seconds}`, () => api.summary({ window_seconds: seconds }), FRESH.totals);
  return (
    <Panel title={texts.topRules}>
      <Loaded from={summary}>
        {({ top_rules: rules }) => (
          <ol className="top-rules">
            {rules.slice(0, TOP_RULES).map(({ rule, count }) => (
              <li key={rule}>
                <a href={linkTo("activity", { rule })} title={rule}>
                  <span className="clipped">
                    <Literal text={ruleTitle(rule)} />
                  </span>
                  <i className="share" style={{ width: `${(100 * count) / (rules[0]?.count ?? count)}%` }} />
                  <b>{count.toLocaleString()}</b>
                </a>
              </li>
            ))}
            {rules.length === 0 && <li className="muted padded">{texts.noRules}</li>}
          </ol>
        )}
      </Loaded>
    </Panel>
  );
}

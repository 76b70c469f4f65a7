import "../styles/usage.css";
import { Chart, type Measure, sum } from "../../shared/Chart";
import { Segments, Select } from "../../shared/controls";
import { bodyOf } from "../../shared/http";
import { language } from "../../shared/i18n";
import { Prose } from "../../shared/Literal";
import { useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Badge, Empty, Loaded, Panel, type Tone } from "../../shared/surfaces";
import { DAY, MINUTE, SECOND, useTimeFormat } from "../../shared/time";
import { POST, type Schemas } from "../api";
import { TopBar } from "../parts/controls";
import { useRefresh } from "../state/refresh";
import { signals, useAgentName, useTeam } from "../state/team";
import { tamed, Words } from "../text/Words";
import { useUsageTexts } from "../texts/usage";

type Report = Schemas["UsageReport"];
type Day = Schemas["DayUsage"];

const PERIODS = ["7", "30", "90"] as const;
/** Agents past these share the last colour. */
const COLOURS = ["first", "second", "third", "fourth", "fifth"].map((rank) => `var(--${rank})`);
const TONES: Record<Schemas["BudgetState"], Tone> = { ample: "good", low: "warn", exhausted: "bad" };

const spentIn = (days: Day[]) => sum(days.map(({ usage }) => usage.input_tokens + usage.output_tokens));

function grouped(days: Day[], key: "agent" | "day"): Map<string, Day[]> {
  const groups = new Map<string, Day[]>(days.map((day) => [day[key], []]));
  for (const day of days) groups.get(day[key])?.push(day);
  return groups;
}

/** Each agent's days, the agent that used most first. */
function byAgent({ days }: Report): [string, Day[]][] {
  return [...grouped(days, "agent")].sort(([, one], [, other]) => spentIn(other) - spentIn(one));
}

export function Usage() {
  const [texts, { agents }, { query }] = [useUsageTexts(), useTeam(), useStore(route)];
  const days = PERIODS.find((period) => period === query.get("days")) ?? "30";
  const agent = agents.find(({ id }) => id === query.get("agent"))?.id;
  const load = () => bodyOf(POST("/api/usage", { body: { days: Number(days), agent } }));
  const report = useResource(`${days} ${agent}`, load, { signal: signals.usage, pause: 2 * SECOND });
  // Nothing in the stream tells of midnight.
  useRefresh(report, MINUTE);
  const names = Object.fromEntries(agents.map(({ id, name }) => [id, tamed(name)]));

  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
      </TopBar>
      <div className="scroller">
        <div className="column usage">
          <div className="toolbar">
            <Segments
              label={texts.period}
              options={texts.periods}
              value={days}
              onChange={(days) => amendQuery({ days })}
            />
            <Select<string>
              label={texts.agent}
              options={{ "": texts.everyone, ...names }}
              value={agent ?? ""}
              onChange={(agent) => amendQuery({ agent })}
            />
          </div>
          <Loaded from={report}>
            {(loaded) => (
              <>
                <Panel title={texts.chart} action={<small className="muted">{texts.utc}</small>}>
                  {loaded.days.length > 0 ? (
                    <Daily report={loaded} />
                  ) : (
                    <Empty icon="chart" title={texts.empty} />
                  )}
                </Panel>
                <Budgets report={loaded} />
                {loaded.days.length > 0 && <Totals report={loaded} />}
              </>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}

function Daily({ report }: { report: Report }) {
  const [texts, nameOf, locale] = [useUsageTexts(), useAgentName(), useStore(language)];
  const [first, last] = [Date.parse(report.since), Date.parse(report.today)];
  const times = Array.from({ length: (last - first) / DAY + 1 }, (_, index) => first + index * DAY);
  const dates = times.map((time) => new Date(time).toISOString().slice(0, "YYYY-MM-DD".length));
  const measure = (id: string, name: string, colour: string, days: Day[]): Measure => {
    const byDate = grouped(days, "day");
    return { id, name, colour, values: dates.map((date) => spentIn(byDate.get(date) ?? [])) };
  };

  const agents = byAgent(report);
  const lane = agents.flatMap(([id, days], rank) =>
    COLOURS[rank] ? [measure(id, tamed(nameOf(id)), COLOURS[rank], days)] : [],
  );
  const others = agents.slice(COLOURS.length).flatMap(([, days]) => days);
  if (others.length > 0) lane.push(measure("", texts.others, "var(--edge)", others));

  const long = new Intl.DateTimeFormat(locale, { timeZone: "UTC", dateStyle: "full" });
  const short = new Intl.DateTimeFormat(locale, { timeZone: "UTC", month: "short", day: "numeric" });
  const periods = times.map((time) => ({ name: long.format(time), tick: short.format(time) }));
  return <Chart label={texts.chart} periods={periods} lanes={[lane]} />;
}

function Budgets({ report: { budgets, today } }: { report: Report }) {
  const [texts, nameOf, format] = [useUsageTexts(), useAgentName(), useTimeFormat()];
  const renewal = texts.renewal(format(Date.parse(today) + DAY, "dayAndMinute"));
  return (
    <Panel title={texts.budgets} action={budgets.length > 0 && <small className="muted">{renewal}</small>}>
      {budgets.length === 0 && (
        <p className="padded muted">
          <Prose text={texts.noBudgets} />
        </p>
      )}
      <ul className="rows">
        {budgets.map(({ agent, computer, limit, spent, state }) => (
          <li key={`${agent} ${computer} ${limit}`} className={`budget ${TONES[state]}`}>
            <div className="toolbar">
              <strong>
                <Words text={nameOf(agent)} />
              </strong>
              <Badge tone={TONES[state]}>{texts.states[state]}</Badge>
              {computer && <small className="muted">{texts.setBy(tamed(computer))}</small>}
            </div>
            <span className="amount">{texts.share(spent.toLocaleString(), limit.toLocaleString())}</span>
            <a href={linkTo("agents", { id: agent })} aria-label={texts.changeOf(tamed(nameOf(agent)))}>
              {texts.change}
            </a>
            <span className="gauge" aria-hidden="true">
              <i style={{ width: `${spent < limit ? (100 * spent) / limit : 100}%` }} />
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Totals({ report }: { report: Report }) {
  const [texts, nameOf] = [useUsageTexts(), useAgentName()];
  const numbers = (days: Day[]) => {
    const total = (kind: keyof Day["usage"]) => sum(days.map(({ usage }) => usage[kind]));
    return [total("input_tokens"), total("output_tokens"), spentIn(days), total("cached_tokens")];
  };
  return (
    <Panel title={texts.totals}>
      <div className="totals">
        <table>
          <thead>
            <tr>
              {[texts.agent, ...texts.columns].map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {byAgent(report).map(([agent, days]) => (
              <tr key={agent}>
                <th scope="row">
                  <Words text={nameOf(agent)} />
                </th>
                {numbers(days).map((number, index) => (
                  <td key={texts.columns[index]}>{number.toLocaleString()}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p className="meta padded">{texts.counting}</p>
    </Panel>
  );
}

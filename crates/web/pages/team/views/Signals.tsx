import "../styles/signals.css";
import { useEffect, useRef } from "react";
import { Button, CommandToCopy, Search, Select } from "../../shared/controls";
import { bodyOf } from "../../shared/http";
import { lookUp } from "../../shared/i18n";
import { Prose, Sentence, spelledOut } from "../../shared/Literal";
import { Pager, usePages } from "../../shared/Pager";
import { UNCHANGING, useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Badge, Empty, Loaded, Notice, Panel, type Tone } from "../../shared/surfaces";
import { Ago, Clock, SECOND } from "../../shared/time";
import { POST, type Schemas } from "../api";
import { TopBar } from "../parts/controls";
import { useRefresh, useSettled } from "../state/refresh";
import { usableComputers, useTeam } from "../state/team";
import { Words } from "../text/Words";
import { useSignalTexts } from "../texts/signals";

type Board = Schemas["Signals"];
type Filter = Schemas["AlertFilter"];
type Severity = Schemas["AlertSeverity"];

const REFRESH = 10 * SECOND;
const TONES: Record<Severity, Tone> = { info: "neutral", warning: "warn", critical: "bad" };
/** The sources that raise no alerts. */
const SERVICES = ["okx", "telegram", "brief", "log"];

function useSourceName(): (id: string) => string {
  const { names } = useSignalTexts();
  return (id) => lookUp<string>(names, id) ?? spelledOut(id);
}

export function Signals() {
  const [texts, team, { query }] = [useSignalTexts(), useTeam(), useStore(route)];
  const computers = usableComputers(team);
  const computer = computers.find(({ id }) => id === query.get("computer")) ?? computers[0];
  const names = Object.fromEntries(computers.map(({ id, name }) => [id, spelledOut(name)]));
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
        {computer && computers.length > 1 && (
          <Select
            label={texts.computer}
            options={names}
            value={computer.id}
            onChange={(computer) => amendQuery({ computer })}
          />
        )}
      </TopBar>
      <div className="scroller">
        <div className="column wide">
          {computer?.online ? (
            <Market key={computer.id} computer={computer.id} />
          ) : (
            <Empty
              icon="computer"
              title={computer ? texts.offline(spelledOut(computer.name)) : texts.noComputer}
              hint={texts.computerHint}
            >
              <a className="button" href={linkTo("computers")}>
                {texts.toComputers}
              </a>
            </Empty>
          )}
        </div>
      </div>
    </>
  );
}

function Market({ computer }: { computer: string }) {
  const [texts, { query }] = [useSignalTexts(), useStore(route)];
  const filter: Filter = {
    rule: query.get("rule") || undefined,
    least: (["warning", "critical"] as const).find((severity) => severity === query.get("least")),
    text: useSettled(query.get("text")?.trim() || undefined),
  };
  const pages = usePages(JSON.stringify(filter));
  const load = async () => ({
    // Kept with the answer, which stays on show while the next one loads.
    isFiltered: Object.values(filter).some(Boolean),
    board: await bodyOf(
      POST("/api/signals", { body: { computer, filter: { ...filter, before: pages.cursor } } }),
    ),
  });
  const market = useResource(pages.key, load, UNCHANGING);
  useRefresh(market, REFRESH);
  const results = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (pages.cursor !== undefined) results.current?.scrollIntoView();
  }, [pages.cursor]);

  return (
    <Loaded from={market}>
      {({ board, isFiltered }) =>
        !isFiltered &&
        !board.is_running &&
        board.alerts.length + board.sources.length + board.push_count === 0 ? (
          <Empty icon="pulse" title={texts.unused} hint={texts.unusedHint}>
            <CommandToCopy command="king-ai trade init" />
            <CommandToCopy command="king-ai trade daemon" />
          </Empty>
        ) : (
          <>
            {!board.is_running && (
              <Notice tone="warn" icon="warning">
                <p>
                  <Prose text={texts.stoppedHint} />
                </p>
              </Notice>
            )}
            <div className="market">
              <div className="stack">
                <Sources board={board} />
                {board.push_count > 0 && <Pushes board={board} />}
              </div>
              <div ref={results} className="stack">
                <Filters board={board} filter={filter} />
                <div className="panel">
                  <Alerts board={board} isFiltered={isFiltered} />
                  <Pager pages={pages} next={board.has_more ? board.alerts.at(-1)?.id : undefined} />
                </div>
              </div>
            </div>
          </>
        )
      }
    </Loaded>
  );
}

function Filters({ board: { sources, alerts }, filter }: { board: Board; filter: Filter }) {
  const [texts, nameOf, { query }] = [useSignalTexts(), useSourceName(), useStore(route)];
  const rules = [
    ...sources.map(({ id }) => id).filter((id) => !SERVICES.includes(id)),
    ...alerts.map(({ rule }) => rule),
    ...(filter.rule ? [filter.rule] : []),
  ];
  return (
    <div className="toolbar">
      <Search
        label={texts.search}
        value={query.get("text") ?? ""}
        onChange={(text) => amendQuery({ text })}
      />
      <Select<string>
        label={texts.rule}
        options={{ "": texts.anyRule, ...Object.fromEntries(rules.sort().map((id) => [id, nameOf(id)])) }}
        value={filter.rule ?? ""}
        onChange={(rule) => amendQuery({ rule })}
      />
      <Select
        label={texts.severity}
        options={texts.thresholds}
        value={filter.least ?? "info"}
        onChange={(least) => amendQuery({ least })}
      />
    </div>
  );
}

function Alerts({ board: { alerts, sources }, isFiltered }: { board: Board; isFiltered: boolean }) {
  const [texts, nameOf] = [useSignalTexts(), useSourceName()];
  if (alerts.length === 0 && isFiltered) {
    return (
      <Empty icon="search" title={texts.noMatch}>
        <Button onClick={() => amendQuery({ text: "", rule: "", least: "" })}>{texts.clear}</Button>
      </Empty>
    );
  }
  if (alerts.length === 0) {
    const hint = sources.some(({ problem }) => problem) ? texts.noneButDegraded : undefined;
    return <Empty icon="bell" title={texts.none} hint={hint} />;
  }
  return (
    <ul className="rows" aria-label={texts.alerts}>
      {alerts.map(({ id, at, rule, severity, title, detail, asset, lean, remarks }) => (
        <li key={id} className="signal">
          <div className="headline">
            <strong>
              <Words text={title} />
            </strong>
            <Badge tone={TONES[severity]}>{texts.severities[severity]}</Badge>
          </div>
          {detail && (
            <p>
              <Words text={detail} />
            </p>
          )}
          <div className="meta">
            <Clock time={at} />
            <span>{nameOf(rule)}</span>
            {asset && <Words text={asset} />}
            {lean && <span>{texts.leans[lean]}</span>}
            {remarks.map((remark) => (
              <span key={remark}>{texts.remarks[remark]}</span>
            ))}
          </div>
        </li>
      ))}
    </ul>
  );
}

function Sources({ board: { sources, is_running } }: { board: Board }) {
  const [texts, nameOf] = [useSignalTexts(), useSourceName()];
  const daemon = (
    <Badge tone={is_running ? "good" : "warn"}>{is_running ? texts.running : texts.stopped}</Badge>
  );
  // Good news from a daemon that has since stopped is no longer news.
  const healthy = is_running ? "good" : "neutral";
  return (
    <Panel title={texts.sources} action={daemon}>
      <ul className="rows">
        {sources.map(({ id, checked_at, last_ok_at, problem }) => (
          <li key={id} className="signal">
            <div className="headline">
              <strong>{nameOf(id)}</strong>
              <small className="muted">
                <span className="spoken">{texts.checked}</span> <Ago time={checked_at} />
              </small>
              <Badge tone={problem ? "bad" : healthy}>{problem ? texts.degraded : texts.healthy}</Badge>
            </div>
            {problem && (
              <>
                <p>
                  <Sentence text={problem} />
                </p>
                <small className="muted">
                  {last_ok_at ? texts.lastOk : texts.neverOk} {last_ok_at && <Ago time={last_ok_at} />}
                </small>
              </>
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Pushes({ board: { pushes, push_count } }: { board: Board }) {
  const texts = useSignalTexts();
  return (
    <Panel title={texts.pushes(push_count)}>
      <ul className="rows">
        {pushes.map(({ id, queued_at, title, refusal }) => (
          <li key={id} className="signal">
            <div className="headline">
              <Words text={title} />
              <small className="muted">
                <Ago time={queued_at} />
              </small>
              {refusal && <Badge tone="bad">{texts.refused}</Badge>}
            </div>
            {refusal && (
              <p>
                <Sentence text={refusal} />
              </p>
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

import { Button, Search, Segments } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal, Sentence } from "../../shared/Literal";
import { Pager, usePages } from "../../shared/Pager";
import { useAction, useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { SETTLING_TIME } from "../../shared/steady";
import { useStore } from "../../shared/store";
import { Badge, Empty, Failure, Heading, Loaded, Panel } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import { type Alert, api } from "../api";
import { FRESH, refreshAll } from "../live";
import { useRuleTitle } from "../overall";
import { isObjection, Summaries } from "../parts/Effects";
import { CliName, Directory, RiskBadge } from "../parts/labels";
import { useTexts } from "../texts";

const EFFECTS_SHOWN = 2;

export function Alerts() {
  const { alerts: texts, views } = useTexts();
  const address = useStore(route).query;
  const [q, alert_id] = [address.get("q") ?? "", address.get("id") ?? undefined];
  const filter = alert_id || address.get("show") === "all" ? "all" : "open";
  const isNarrowed = !!q || !!alert_id;
  const [pages, acknowledging] = [usePages(`${filter} ${alert_id} ${q}`), useAction(SETTLING_TIME)];
  const query = { q, alert_id, acknowledged: filter === "open" ? false : undefined, before: pages.cursor };
  const found = useResource(pages.key, () => api.alerts(query), FRESH.lists);
  // "All" reaches every earlier alert, so it is offered only where none is hidden.
  const newest =
    found.data?.total_unacknowledged && !isNarrowed && pages.cursor === undefined
      ? found.data.alerts[0]
      : undefined;
  const send = (request: Promise<unknown>) => acknowledging.run(() => request.then(refreshAll));

  return (
    <>
      <Heading title={views.alerts} hint={texts.hint}>
        <div className="toolbar">
          <Segments
            label={texts.show}
            options={texts.filters}
            value={filter}
            onChange={(show) => amendQuery({ show, id: undefined })}
          />
          <Button
            icon="check"
            busy={!newest}
            onClick={() => newest && send(api.acknowledgeThrough(newest.alert_id))}
          >
            {texts.acknowledgeAll}
          </Button>
        </div>
      </Heading>
      <search className="toolbar filters">
        <Search label={texts.search} value={q} onChange={(q) => amendQuery({ q, id: undefined })} />
      </search>
      {acknowledging.error && <Failure error={acknowledging.error} />}
      <Panel>
        <Loaded from={found}>
          {({ alerts, next_before }) => (
            <>
              <ul className="rows">
                {alerts.map((alert) => (
                  <AlertRow
                    key={alert.alert_id}
                    alert={alert}
                    isBusy={acknowledging.isBusy}
                    onAcknowledge={() => send(api.acknowledge(alert.alert_id))}
                  />
                ))}
              </ul>
              {alerts.length === 0 &&
                (isNarrowed ? (
                  <Empty icon="search" title={texts.noMatch} />
                ) : (
                  <Empty icon="bell" title={texts.none} hint={texts.noneHint} />
                ))}
              <Pager pages={pages} next={next_before} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}

function AlertRow({
  alert,
  isBusy,
  onAcknowledge,
}: {
  alert: Alert;
  isBusy: boolean;
  onAcknowledge: () => void;
}) {
  const [texts, ruleTitle] = [useTexts().alerts, useRuleTitle()];
  const { rules, command, waived, directory, source_framework, effects } = alert.details;
  const objections = effects.filter(isObjection);
  return (
    <li className="item alert">
      <div className="stack">
        <h2 className="toolbar">
          <RiskBadge risk={alert.severity} />
          <Literal text={rules[0] ? ruleTitle(rules[0]) : texts.causes[alert.metric]} />
          {waived && <Badge tone="info">{texts.wentAhead}</Badge>}
        </h2>
        {command && (
          <code className="clipped">
            <Literal text={command} />
          </code>
        )}
        <div className="muted">
          {objections.length > 0 ? (
            <Summaries effects={objections.slice(0, EFFECTS_SHOWN)} />
          ) : (
            <Sentence text={alert.message} />
          )}
          {objections.length > EFFECTS_SHOWN && texts.more(objections.length - EFFECTS_SHOWN)}
          {alert.metric === "work_lost" && <Sentence text={objections[0]?.safer ?? ""} />}
        </div>
        <p className="meta">
          {!waived && <span>{texts.causes[alert.metric]}</span>}
          <CliName framework={source_framework} />
          <Directory path={directory} />
          <Ago time={alert.triggered_at} />
          {alert.session_id && <a href={linkTo("sessions", { id: alert.session_id })}>{texts.openSession}</a>}
        </p>
      </div>
      {alert.acknowledged ? (
        <span className="with-icon muted">
          <Icon name="check" />
          {texts.acknowledged}
        </span>
      ) : (
        <Button busy={isBusy} onClick={onAcknowledge}>
          {texts.acknowledge}
        </Button>
      )}
    </li>
  );
}

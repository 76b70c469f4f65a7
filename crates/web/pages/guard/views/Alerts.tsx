import { useState } from "react";
import { Button, Segments } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal, Sentence } from "../../shared/Literal";
import { Pager, usePages } from "../../shared/Pager";
import { useAction, useResource } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { Badge, Empty, Failure, Heading, Loaded, Panel } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import { type Alert, api } from "../api";
import { FRESH, refreshAll } from "../live";
import { isObjection, Summaries } from "../parts/Effects";
import { CliName, Directory, RiskBadge } from "../parts/labels";
import { useTexts } from "../texts";
import { useRuleTitle } from "../texts/rules";

const EFFECTS_SHOWN = 2;

export function Alerts() {
  const { alerts: texts, views } = useTexts();
  const [filter, setFilter] = useState<"open" | "all">("open");
  const [pages, acknowledging] = [usePages(filter), useAction()];
  const query = { acknowledged: filter === "open" ? false : undefined, before: pages.cursor };
  const found = useResource(pages.key, () => api.alerts(query), FRESH.lists);
  const newest =
    found.data?.total_unacknowledged && pages.cursor === undefined ? found.data.alerts[0] : undefined;
  const send = (request: Promise<unknown>) => acknowledging.run(() => request.then(refreshAll));

  return (
    <>
      <Heading title={views.alerts} hint={texts.hint}>
        <div className="toolbar">
          <Segments label={texts.show} options={texts.filters} value={filter} onChange={setFilter} />
          <Button
            icon="check"
            busy={!newest}
            onClick={() => newest && send(api.acknowledgeThrough(newest.alert_id))}
          >
            {texts.acknowledgeAll}
          </Button>
        </div>
      </Heading>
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
                    onAcknowledge={() => send(api.acknowledge(alert.alert_id))}
                  />
                ))}
              </ul>
              {alerts.length === 0 && <Empty icon="bell" title={texts.none} hint={texts.noneHint} />}
              <Pager pages={pages} next={next_before} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}

function AlertRow({ alert, onAcknowledge }: { alert: Alert; onAcknowledge: () => void }) {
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
        <Button onClick={onAcknowledge}>{texts.acknowledge}</Button>
      )}
    </li>
  );
}

import type { ReactNode } from "react";
import { Button } from "../../shared/controls";
import { Literal, Sentence } from "../../shared/Literal";
import { NotificationsButton } from "../../shared/NotificationsButton";
import { useAction, useResource } from "../../shared/resource";
import { SETTLING_TIME } from "../../shared/steady";
import { Empty, Failure, Heading, Loaded, Panel } from "../../shared/surfaces";
import { useTimeFormat } from "../../shared/time";
import { api } from "../api";
import { FRESH, refreshAll } from "../live";
import { useOverall } from "../overall";
import { CliName, Directory } from "../parts/labels";
import { Pending } from "../parts/Pending";
import { useTexts } from "../texts";

export function Approvals() {
  const [{ approvals: texts, views }, { approvals }, refusing] = [useTexts(), useOverall(), useAction()];
  const codes = approvals.data?.map(({ approval_id }) => approval_id) ?? [];
  const nothing = (
    <Panel>
      <Empty icon="check" title={texts.none} hint={texts.noneHint} />
    </Panel>
  );
  return (
    <>
      <Heading title={views.approvals} hint={texts.hint}>
        <div className="toolbar">
          <NotificationsButton />
          <Button
            icon="cross"
            busy={codes.length === 0 || refusing.isBusy}
            onClick={() => refusing.run(() => api.refuseAll(codes).then(refreshAll))}
          >
            {texts.refuseAll}
          </Button>
        </div>
      </Heading>
      {refusing.error && <Failure error={refusing.error} />}
      <Loaded from={approvals}>{(list) => <Pending approvals={list} whenEmpty={nothing} />}</Loaded>
      <Grants />
    </>
  );
}

/** What the person has allowed, and can take back. One action serves both lists, since a row of either can move. */
function Grants() {
  const [texts, format, { unused }] = [useTexts().approvals, useTimeFormat(), useOverall()];
  const standing = useResource("always allowed", api.alwaysAllowed, FRESH.approvals);
  const takingBack = useAction(SETTLING_TIME);
  const row = (key: string, about: ReactNode, label: string, takeBack: () => Promise<unknown>) => (
    <li key={key} className="item">
      <div className="stack">{about}</div>
      <Button busy={takingBack.isBusy} onClick={() => takingBack.run(() => takeBack().finally(refreshAll))}>
        {label}
      </Button>
    </li>
  );
  return (
    <>
      {takingBack.error && <Failure error={takingBack.error} />}
      {unused.length > 0 && (
        <Panel title={texts.unused}>
          <ul className="rows">
            {unused.map(({ approval_id, command, tool_name, source_framework, directory, expires_at }) =>
              row(
                approval_id,
                <>
                  <code className="clipped">
                    <Literal text={command ?? tool_name ?? ""} />
                  </code>
                  <p className="meta">
                    <CliName framework={source_framework} />
                    <Directory path={directory} />
                    <span>{texts.validUntil(format(expires_at, "dayAndMinute"))}</span>
                  </p>
                </>,
                texts.withdraw,
                () => api.withdraw(approval_id),
              ),
            )}
          </ul>
        </Panel>
      )}
      <Panel title={texts.standing}>
        <Loaded from={standing}>
          {(entries) =>
            entries.length === 0 ? (
              <Empty icon="lock" title={texts.noStanding} hint={texts.noStandingHint} />
            ) : (
              <ul className="rows">
                {entries.map((entry) =>
                  row(
                    JSON.stringify(entry),
                    <>
                      <Sentence text={entry.covers ?? ""} />
                      <p className="meta">
                        <Directory path={entry.project} />
                      </p>
                    </>,
                    texts.revoke,
                    () => api.revoke(entry),
                  ),
                )}
              </ul>
            )
          }
        </Loaded>
      </Panel>
    </>
  );
}

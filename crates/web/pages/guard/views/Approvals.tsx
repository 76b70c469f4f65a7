import { Button } from "../../shared/controls";
import { NotificationsButton } from "../../shared/NotificationsButton";
import { useAction, useResource } from "../../shared/resource";
import { Empty, Failure, Heading, Loaded, Panel } from "../../shared/surfaces";
import { api } from "../api";
import { FRESH } from "../live";
import { useOverall } from "../overall";
import { Standing } from "../parts/ApprovalCard";
import { Pending } from "../parts/Pending";
import { useTexts } from "../texts";

export function Approvals() {
  const { approvals: texts, views } = useTexts();
  const nothing = (
    <Panel>
      <Empty icon="check" title={texts.none} hint={texts.noneHint} />
    </Panel>
  );
  return (
    <>
      <Heading title={views.approvals} hint={texts.hint}>
        <NotificationsButton />
      </Heading>
      <Loaded from={useOverall().approvals}>
        {(list) => <Pending approvals={list} whenEmpty={nothing} />}
      </Loaded>
      <AlwaysAllowed />
    </>
  );
}

function AlwaysAllowed() {
  const texts = useTexts().approvals;
  const standing = useResource("always allowed", api.alwaysAllowed, FRESH.approvals);
  const revoking = useAction();
  return (
    <Panel title={texts.standing}>
      {revoking.error && <Failure error={revoking.error} />}
      <Loaded from={standing}>
        {(entries) =>
          entries.length === 0 ? (
            <Empty icon="lock" title={texts.noStanding} hint={texts.noStandingHint} />
          ) : (
            <ul className="rows">
              {entries.map((entry) => (
                <li key={JSON.stringify(entry)} className="item">
                  <Standing entry={entry} />
                  <Button
                    busy={revoking.isBusy}
                    onClick={() => revoking.run(() => api.revoke(entry).then(standing.reload))}
                  >
                    {texts.revoke}
                  </Button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}

import { Button } from "../../shared/controls";
import { token } from "../../shared/http";
import { Literal, Prose } from "../../shared/Literal";
import { useStore } from "../../shared/store";
import { Notice } from "../../shared/surfaces";
import { useTimeFormat } from "../../shared/time";
import { connection } from "../live";
import { useOverall } from "../overall";
import { useTexts } from "../texts";

/** Whatever makes the page, or the guard, less than it seems. Shown above every view. */
export function Banners() {
  const [texts, format, { status }] = [useTexts().banners, useTimeFormat(), useOverall()];
  return (
    <div className="stack">
      {useStore(connection) === "offline" && (
        <Notice tone="bad" icon="plug">
          <p>
            <Prose text={texts.offline} />
          </p>
        </Notice>
      )}
      {status?.paused_until && (
        <Notice tone="warn" icon="pause">
          <p>
            <Prose text={texts.paused(format(status.paused_until, "dayAndMinute"))} />
          </p>
        </Notice>
      )}
      {status?.observes_only && (
        <Notice tone="warn" icon="warning">
          <p>{texts.observing}</p>
        </Notice>
      )}
      {status?.policy_problems.map((problem) => (
        <Notice key={problem} tone="warn" icon="warning">
          <p>
            {texts.policy} <Literal text={problem} />
          </p>
        </Notice>
      ))}
    </div>
  );
}

const TONES = { connecting: "neutral", live: "good", offline: "bad" };

export function Presence() {
  const [texts, state] = [useTexts().presence, useStore(connection)];
  return (
    <div className="presence">
      <span className={`lamp ${TONES[state]}`} role="status" title={texts.hint}>
        {texts[state]}
      </span>
      <Button kind="quiet" onClick={() => token.set("")}>
        {texts.logOut}
      </Button>
    </div>
  );
}

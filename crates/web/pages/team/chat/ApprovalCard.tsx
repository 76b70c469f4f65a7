import { useState } from "react";
import { Button } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { useSettled } from "../../shared/steady";
import { Badge, Failure } from "../../shared/surfaces";
import { minutesAndSeconds, SECOND, useNow } from "../../shared/time";
import { api, type Card, type Schemas } from "../api";
import { isOpen } from "../state/team";
import { useTexts } from "../texts";
import { Reason } from "./Reason";

export function ApprovalCard({ card }: { card: Card }) {
  const texts = useTexts().approval;
  const { ask, settled } = card;
  if (isOpen(card, Date.now())) return <OpenCard card={card} />;
  const tone = !settled ? "neutral" : settled.decision === "refuse" ? "bad" : "good";
  return (
    <p className="answered">
      <Badge tone={tone}>{settled ? texts.decided[settled.decision] : texts.expired}</Badge>
      <code className="clipped">
        <Literal text={ask.input} />
      </code>
    </p>
  );
}

function OpenCard({ card: { id, ask } }: { card: Card }) {
  const texts = useTexts().approval;
  const answering = useAction();
  const [reason, setReason] = useState("");
  const { element, isSettled, isMeant } = useSettled();
  const timeLeft = Date.parse(ask.held_until ?? "") - useNow(SECOND);
  const button = (decision: Schemas["Decision"], kind: "primary" | "plain") => (
    <Button
      kind={kind}
      busy={answering.isBusy || !isSettled}
      onClick={(click) =>
        isMeant(click) &&
        answering.run(() => api.settle({ card: id, decision, reason: reason.trim() || undefined }))
      }
    >
      {texts.decide[decision]}
    </Button>
  );

  return (
    <section className="approval warn" aria-label={texts.title}>
      <header>
        <strong className="with-icon">
          <Icon name="shield" />
          {texts.title}
        </strong>
        <span className="muted">
          {timeLeft > 0 ? texts.waits(minutesAndSeconds(timeLeft)) : texts.notHeld}
        </span>
      </header>
      <pre className="block">
        <Literal text={ask.input} />
      </pre>
      <p>
        <Reason reason={ask.reason} input={ask.input} />
      </p>
      <p className="meta">
        <Literal text={ask.tool} />
        <span className="with-icon">
          <Icon name="folder" />
          <Literal text={ask.directory} />
        </span>
        <Literal text={ask.rules.join(", ")} />
      </p>
      {answering.error && <Failure error={answering.error} />}
      <div className="toolbar" ref={element}>
        {button("approve", "primary")}
        {ask.can_always_allow && button("always_allow", "plain")}
        {button("refuse", "plain")}
        <input
          aria-label={texts.reason}
          placeholder={texts.reason}
          maxLength={500}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </div>
    </section>
  );
}

import { Icon } from "../../shared/Icon";
import { Literal } from "../../shared/Literal";
import { linkTo } from "../../shared/route";
import { Badge } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import { Answering, Settled } from "../chat/ApprovalCard";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useHostTexts } from "../texts/host";
import { answer, type Decision, isWaiting } from "./state";
import "./decisions.css";

export function DecisionCard({ decision, isInChat = false }: { decision: Decision; isInChat?: boolean }) {
  const texts = useHostTexts().decisions;
  const { id, asker, role, asked_at, title, detail, command, advice, conversation } = decision;
  const waits = isWaiting(decision, Date.now());
  return (
    <section
      className={waits ? "approval warn decision" : "panel decision"}
      aria-label={waits ? texts.card : id}
    >
      <header>
        {waits ? (
          <strong className="with-icon">
            <Icon name="shield" />
            {texts.card}
          </strong>
        ) : (
          <Ending decision={decision} />
        )}
        <code className="muted">{id}</code>
      </header>
      <h3>
        <Words text={title} />
      </h3>
      {detail && (
        <p className="detail">
          <Literal text={detail} />
        </p>
      )}
      {command && (
        <details open={(waits && !detail) || undefined}>
          <summary>
            <code>{command.name}</code>
          </summary>
          <pre className="block">
            <Literal text={command.input} />
          </pre>
        </details>
      )}
      {advice.map(({ by, text }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: advice is only ever added at the end
        <blockquote key={place}>
          <Words text={texts.advises(by)} /> <Words text={text} />
        </blockquote>
      ))}
      <p className="meta">
        <Words text={texts.askedBy(asker, role ?? undefined)} />
        <Ago time={asked_at} />
        {command && <span>{command.permission}</span>}
        {conversation && !isInChat && <a href={linkTo("chat", { id: conversation })}>{texts.conversation}</a>}
      </p>
      {waits && command && <p className="muted">{texts.once}</p>}
      {waits && (
        <Answering
          choices={[
            { label: texts.approve, send: (note) => answer({ card: id, approved: true, note }) },
            { label: texts.refuse, send: (note) => answer({ card: id, approved: false, note }) },
          ]}
          noteLabel={texts.note}
        />
      )}
    </section>
  );
}

function Ending({ decision: { answer, is_used } }: { decision: Decision }) {
  const [texts, { expired }] = [useHostTexts().decisions, useTexts().approval];
  if (!answer) return <Badge>{expired}</Badge>;
  const { approved, by, at, note } = answer;
  return (
    <p className="answered">
      <Settled settled={{ decision: approved ? "approve" : "refuse", by, at }} />
      {approved && is_used && <Badge>{texts.used}</Badge>}
      {note && <Words text={note} />}
    </p>
  );
}

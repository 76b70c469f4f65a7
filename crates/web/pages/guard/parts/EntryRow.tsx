import { type ReactNode, useState } from "react";
import { Icon } from "../../shared/Icon";
import { Block, Literal } from "../../shared/Literal";
import { linkTo } from "../../shared/route";
import { Badge, Notice } from "../../shared/surfaces";
import { Clock, useTimeFormat } from "../../shared/time";
import type { Entry } from "../api";
import { useRuleTitle } from "../overall";
import { useTexts } from "../texts";
import { Effects, SaferWay } from "./Effects";
import { CliName, Path } from "./labels";
import { iconOf, labelOf, OUTCOME_TONES, outcomeOf, outputOf, subjectOf } from "./reading";

/** More than the widest row can show. */
const ROW_LENGTH = 300;
/** As many as a record keeps. */
const MOST_EFFECTS = 32;

interface EntryRowProps {
  entry: Entry;
  /** Among its session's other events, where a result follows its call and needs no name. */
  inTimeline?: boolean;
  onToggle?: (isOpen: boolean) => void;
}

/** One record on one line, which opens to show all of it. */
export function EntryRow({ entry, inTimeline, onToggle }: EntryRowProps) {
  const [texts, ruleTitle] = [useTexts(), useRuleTitle()];
  const [isOpen, setOpen] = useState(false);
  const [outcome, label, [rule]] = [outcomeOf(entry), labelOf(entry, texts), entry.rules];
  const isResult = entry.event_type === "post_action";
  const subject = (inTimeline && isResult && outputOf(entry)) || subjectOf(entry, texts);
  const isCode = entry.event_type === "pre_action" || isResult || !!entry.tool_name;
  return (
    <details
      className="entry"
      data-type={entry.event_type}
      onToggle={({ target, currentTarget }) => {
        if (target !== currentTarget) return;
        setOpen(currentTarget.open);
        onToggle?.(currentTarget.open);
      }}
    >
      <summary>
        <Clock time={entry.timestamp} />
        <Icon name={iconOf(entry)} />
        <span className="subject clipped">
          {label && (
            <span className="label">
              <Literal text={label} />
            </span>
          )}
          <span className={isCode ? "mono" : undefined}>
            <Literal text={subject.slice(0, ROW_LENGTH).replaceAll("\n", " ↵ ")} />
          </span>
        </span>
        <span className="why clipped">{rule && <Literal text={ruleTitle(rule)} />}</span>
        {!inTimeline && (
          <span className="project clipped">
            <Literal text={entry.directory.split("/").at(-1) ?? ""} />
          </span>
        )}
        <span className="outcome" data-outcome={outcome}>
          {outcome && <Badge tone={OUTCOME_TONES[outcome]}>{texts.outcomes[outcome]}</Badge>}
        </span>
      </summary>
      {isOpen && <Details entry={entry} />}
    </details>
  );
}

function Details({ entry }: { entry: Entry }) {
  const [allTexts, format] = [useTexts(), useTimeFormat()];
  const [texts, subject, output] = [allTexts.entry, subjectOf(entry, allTexts), outputOf(entry)];
  return (
    <div className="stack details">
      {subject && <Block text={subject} />}
      {output && (
        <section aria-label={texts.output}>
          <h3 className="muted">{texts.output}</h3>
          <Block text={output} />
        </section>
      )}
      <Effects effects={entry.effects} reason={entry.reason} />
      {entry.effects.length >= MOST_EFFECTS && <p className="muted">{texts.cut(MOST_EFFECTS)}</p>}
      <SaferWay effects={entry.effects} />
      {entry.problems.map((problem) => (
        <Notice key={problem} tone="warn" icon="warning">
          <p>
            <Literal text={problem} />
          </p>
        </Notice>
      ))}
      <dl className="facts">
        <Fact name={texts.time}>{format(entry.timestamp, "full")}</Fact>
        <Fact name={texts.cli}>
          <CliName framework={entry.source_framework} />
        </Fact>
        <Fact name={texts.directory}>{entry.directory && <Path path={entry.directory} />}</Fact>
        <Fact name={texts.rule}>{entry.rules.length > 0 && <Literal text={entry.rules.join(", ")} />}</Fact>
        <Fact name={texts.alert}>
          {entry.alert_id && <a href={linkTo("alerts", { id: entry.alert_id })}>{texts.openAlert}</a>}
        </Fact>
        <Fact name={texts.session}>
          {entry.session_id && (
            <a href={linkTo("sessions", { id: entry.session_id })}>
              <Literal text={entry.session_id} />
            </a>
          )}
        </Fact>
      </dl>
      <details>
        <summary className="muted">{texts.raw}</summary>
        <Block text={JSON.stringify(entry.payload, null, 2)} />
      </details>
    </div>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  if (!children) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

import "../styles/schedules.css";
import { useState } from "react";
import { Confirm } from "../../shared/Confirm";
import { Button } from "../../shared/controls";
import { language } from "../../shared/i18n";
import { Literal } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Badge, Empty, Failure, Notice, type Tone } from "../../shared/surfaces";
import { POST, type Schemas } from "../api";
import { Avatar } from "../parts/agents";
import { Blocker, useBlockers } from "../parts/Blocker";
import { Overtaken, TopBar } from "../parts/controls";
import { useFolderLabel } from "../parts/PlaceFields";
import { useTeam } from "../state/team";
import { Words } from "../text/Words";
import { timeIn } from "../text/zones";
import { useScheduleTexts } from "../texts/schedules";
import { ScheduleForm } from "./ScheduleForm";

type Item = Schemas["ScheduledPrompt"];

const OUTCOME_TONES: Record<Schemas["ScheduleOutcome"], Tone> = {
  pending: "info",
  completed: "good",
  failed: "bad",
  stopped: "neutral",
  skipped: "warn",
};

const dueAt = ({ next_at }: Item) => (next_at ? Date.parse(next_at) : Number.MAX_SAFE_INTEGER);

export function Schedules() {
  const [texts, { agenda }] = [useScheduleTexts(), useTeam()];
  const [editing, setEditing] = useState<{ item?: Item }>();
  const blocked = useBlockers()?.schedules;
  const current = agenda.find(({ id }) => id === editing?.item?.id);
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
        <Button icon="plus" onClick={() => setEditing({})}>
          {texts.add}
        </Button>
      </TopBar>
      <div className="scroller">
        <div className="column">
          {agenda.length === 0 ? (
            <Empty icon="clock" title={texts.empty} hint={texts.emptyHint} />
          ) : (
            <ul className="panel rows" aria-label={texts.title}>
              {agenda
                .toSorted((one, other) => dueAt(one) - dueAt(other))
                .map((item) => (
                  <Row
                    key={item.id}
                    item={item}
                    blocker={blocked?.find(({ id }) => id === item.id)?.blocker}
                    onEdit={() => setEditing({ item })}
                  />
                ))}
            </ul>
          )}
        </div>
      </div>
      {editing && (
        <ScheduleForm key={editing.item?.revision} item={editing.item} onClose={() => setEditing(undefined)}>
          {current && current.revision !== editing.item?.revision && (
            <Overtaken onReload={() => setEditing({ item: current })} />
          )}
          {editing.item && !current && (
            <Notice tone="warn" icon="warning">
              <p>{texts.removedMeanwhile}</p>
            </Notice>
          )}
        </ScheduleForm>
      )}
    </>
  );
}

interface RowProps {
  item: Item;
  blocker: Schemas["Blocker"] | undefined;
  onEdit: () => void;
}

function Row({ item, blocker, onEdit }: RowProps) {
  const [texts, team, locale, removing] = [useScheduleTexts(), useTeam(), useStore(language), useAction()];
  const [isAsking, setAsking] = useState(false);
  const { id, schedule, next_at, prompt, last_run } = item;
  const labelOf = useFolderLabel();
  const agent = team.agents.find((each) => each.id === item.agent);
  const conversation = team.conversations.find((each) => each.id === item.conversation);

  function outlook() {
    if (!next_at) return <Badge>{texts.finished}</Badge>;
    const time = <time dateTime={next_at}>{timeIn(next_at, schedule.time_zone, locale)}</time>;
    if (!blocker)
      return (
        <span>
          {texts.next} {time}
        </span>
      );
    return (
      <>
        <Badge tone="warn">{texts.cannotRun}</Badge>
        <Blocker blocker={blocker} />
        <span>
          {texts.due} {time}
        </span>
      </>
    );
  }

  return (
    <li className="schedule">
      <Avatar id={item.agent} />
      <div>
        <p className="prompt">
          <Words text={prompt} />
        </p>
        <div className="meta">
          <Words text={agent?.name ?? item.agent} />
          <a className="clipped" href={linkTo("chat", { id: item.conversation })}>
            <Words text={conversation?.title || texts.untitled} />
          </a>
          {conversation && (
            <span className="clipped">
              {labelOf(
                conversation.place.workspace,
                team.computers.find((each) => each.id === conversation.computer),
              )}
            </span>
          )}
          {schedule.type === "cron" && (
            <code>
              <Literal text={`${schedule.expression} · ${schedule.time_zone}`} />
            </code>
          )}
          {schedule.type === "once" && (
            <span>
              {texts.kinds.once}
              {!next_at && ` · ${timeIn(schedule.at, schedule.time_zone, locale)}`}
            </span>
          )}
        </div>
        <div className="meta outlook">{outlook()}</div>
        {last_run && (
          <div className="meta">
            <Badge tone={OUTCOME_TONES[last_run.outcome]}>{texts.outcomes[last_run.outcome]}</Badge>
            <a href={linkTo("chat", { id: item.conversation, message: `${last_run.message ?? ""}` })}>
              {texts.last} {timeIn(last_run.at, schedule.time_zone, locale)}
            </a>
          </div>
        )}
        {removing.error && <Failure error={removing.error} />}
      </div>
      <div className="toolbar">
        <Button kind="quiet" onClick={onEdit}>
          {texts.edit}
        </Button>
        <Button kind="quiet" busy={removing.isBusy} onClick={() => setAsking(true)}>
          {texts.remove}
        </Button>
      </div>
      {isAsking && (
        <Confirm
          title={texts.removeTitle}
          action={texts.remove}
          onConfirm={() => removing.run(() => POST("/api/agenda/remove", { body: { id } }))}
          onClose={() => setAsking(false)}
        >
          <p className="prompt">
            <Words text={prompt} />
          </p>
        </Confirm>
      )}
    </li>
  );
}

import "../styles/schedules.css";
import { useState } from "react";
import { Confirm } from "../../shared/Confirm";
import { Button } from "../../shared/controls";
import { language } from "../../shared/i18n";
import { Literal } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Badge, Empty, Failure } from "../../shared/surfaces";
import { POST, type Schemas } from "../api";
import { Avatar } from "../parts/agents";
import { TopBar } from "../parts/controls";
import { useTeam } from "../state/team";
import { Words } from "../text/Words";
import { timeIn } from "../text/zones";
import { useScheduleTexts } from "../texts/schedules";
import { ScheduleForm } from "./ScheduleForm";

type Item = Schemas["ScheduledPrompt"];

const dueAt = ({ next_at }: Item) => (next_at ? Date.parse(next_at) : Number.MAX_SAFE_INTEGER);

export function Schedules() {
  const [texts, { agenda }] = [useScheduleTexts(), useTeam()];
  const [editing, setEditing] = useState<{ item?: Item }>();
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
                  <Row key={item.id} item={item} onEdit={() => setEditing({ item })} />
                ))}
            </ul>
          )}
        </div>
      </div>
      {editing && <ScheduleForm item={editing.item} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function Row({ item, onEdit }: { item: Item; onEdit: () => void }) {
  const [texts, team, locale, removing] = [useScheduleTexts(), useTeam(), useStore(language), useAction()];
  const [isAsking, setAsking] = useState(false);
  const { id, schedule, next_at, prompt } = item;
  const agent = team.agents.find((each) => each.id === item.agent);
  const conversation = team.conversations.find((each) => each.id === item.conversation);

  function outlook() {
    if (!next_at) return <Badge>{texts.finished}</Badge>;
    if (conversation?.agents.includes(item.agent) === false) return <Badge tone="bad">{texts.left}</Badge>;
    return (
      <>
        <span>
          {texts.next} <time dateTime={next_at}>{timeIn(next_at, schedule.time_zone, locale)}</time>
        </span>
        {agent?.disabled && <Badge tone="warn">{texts.paused}</Badge>}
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

import { type ChangeEvent, type ReactNode, useState } from "react";
import { Button, Segments } from "../../shared/controls";
import { bodyOf, HttpError } from "../../shared/http";
import { language } from "../../shared/i18n";
import { Sentence } from "../../shared/Literal";
import { UNCHANGING, useResource } from "../../shared/resource";
import { useStore } from "../../shared/store";
import { HOUR } from "../../shared/time";
import { newId, POST, type Schemas } from "../api";
import { COACH } from "../coach/identity";
import { Field, FormDialog } from "../parts/controls";
import { foldersOf, useFolderLabel } from "../parts/PlaceFields";
import { defaultsOf, useTeam } from "../state/team";
import { tamed } from "../text/Words";
import { instantOf, isZone, LOCAL_ZONE, timeIn, wallTime } from "../text/zones";
import { useScheduleTexts } from "../texts/schedules";

type Schedule = Schemas["Schedule"];

/** A schedule as it is typed. */
interface Timing {
  type: Schedule["type"];
  wall: string;
  expression: string;
  zone: string;
}

function timingOf(schedule: Schedule | undefined): Timing {
  const zone = schedule?.time_zone && isZone(schedule.time_zone) ? schedule.time_zone : LOCAL_ZONE;
  return {
    type: schedule?.type ?? "cron",
    wall: wallTime(schedule?.type === "once" ? Date.parse(schedule.at) : Date.now() + HOUR, zone),
    expression: schedule?.type === "cron" ? schedule.expression : "0 9 * * 1-5",
    zone: schedule?.time_zone ?? zone,
  };
}

/** Nothing while a field is unfinished. */
function scheduleOf({ type, wall, expression, zone }: Timing): Schedule | undefined {
  const time_zone = zone.trim();
  if (!isZone(time_zone)) return undefined;
  if (type === "cron") return { type, expression: expression.trim(), time_zone };
  if (Number.isNaN(Date.parse(`${wall}Z`))) return undefined;
  return { type, at: instantOf(wall, time_zone).toISOString(), time_zone };
}

interface ScheduleFormProps {
  item: Schemas["ScheduledPrompt"] | undefined;
  onClose: () => void;
  /** Goes above the fields. */
  children: ReactNode;
}

export function ScheduleForm({ item, onClose, children }: ScheduleFormProps) {
  const [texts, team] = [useScheduleTexts(), useTeam()];
  const [id] = useState(() => item?.id ?? newId());
  const [prompt, setPrompt] = useState(item?.prompt ?? "");
  const [agent, setAgent] = useState(
    team.agents.find((each) => each.id === item?.agent)?.id ?? defaultsOf(team).agent,
  );
  const [chosen, setChosen] = useState(item?.conversation);
  const [initial] = useState(() => timingOf(item?.schedule));
  const [timing, setTiming] = useState(initial);

  // Untouched, it is sent back as it was, so that the server leaves its next run alone.
  const schedule = item && timing === initial ? item.schedule : scheduleOf(timing);
  const conversations = team.conversations.filter(
    (each) => each.agents.includes(agent) && (!each.archived || each.id === chosen),
  );
  const conversation = conversations.find((each) => each.id === chosen)?.id;

  const [labelOf, [firstFolder]] = [useFolderLabel(), foldersOf(team)];
  const named = conversations.find((each) => each.id === conversation);
  const workplace = named
    ? labelOf(
        named.place.workspace,
        team.computers.find((each) => each.id === named.computer),
      )
    : labelOf(agent === COACH ? "" : firstFolder?.path, firstFolder?.computer);

  async function save() {
    if (schedule)
      await POST("/api/agenda/save", {
        body: { id, conversation, agent, prompt, schedule, revision: item?.revision },
      });
  }

  return (
    <FormDialog
      title={item ? texts.editTitle : texts.add}
      action={texts.save}
      onSubmit={save}
      onClose={onClose}
    >
      {children}
      <Field label={texts.prompt} hint={texts.promptHint}>
        <textarea required rows={3} value={prompt} onChange={(event) => setPrompt(event.target.value)} />
      </Field>
      <div className="pair">
        <Field label={texts.agent}>
          <select value={agent} onChange={(event) => setAgent(event.target.value)}>
            {team.agents.map(({ id, name }) => (
              <option key={id} value={id}>
                {tamed(name)}
              </option>
            ))}
          </select>
        </Field>
        <Field label={texts.conversation} hint={workplace}>
          <select value={conversation ?? ""} onChange={(event) => setChosen(event.target.value)}>
            <option value="">{texts.agentsOwn}</option>
            {conversations.map(({ id, title }) => (
              <option key={id} value={id}>
                {tamed(title) || texts.untitled}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <TimingFields timing={timing} onChange={setTiming} />
      <div className="upcoming" role="status" aria-label={texts.upcoming}>
        {schedule && <Upcoming schedule={schedule} />}
        {!isZone(timing.zone.trim()) && <p className="refusal">{texts.unknownZone}</p>}
      </div>
    </FormDialog>
  );
}

function TimingFields({ timing, onChange }: { timing: Timing; onChange: (timing: Timing) => void }) {
  const texts = useScheduleTexts();
  const bound = (name: "wall" | "expression" | "zone") => ({
    required: true,
    spellCheck: false,
    autoCapitalize: "none",
    value: timing[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => onChange({ ...timing, [name]: event.target.value }),
  });
  const zoneProblem = isZone(timing.zone.trim()) ? "" : texts.unknownZone;
  return (
    <>
      <div className="toolbar">
        <Segments
          label={texts.when}
          options={texts.kinds}
          value={timing.type}
          onChange={(type) => onChange({ ...timing, type })}
        />
      </div>
      <div className="pair">
        {timing.type === "once" ? (
          <Field label={texts.time}>
            <input type="datetime-local" max="9999-01-01T00:00" {...bound("wall")} />
          </Field>
        ) : (
          <Field label={texts.expression} hint={texts.expressionHint}>
            <input className="mono" {...bound("expression")} />
          </Field>
        )}
        <Field label={texts.zone}>
          <input list="zones" ref={(field) => field?.setCustomValidity(zoneProblem)} {...bound("zone")} />
        </Field>
      </div>
      <datalist id="zones">
        {[...new Set([LOCAL_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      {timing.type === "cron" && (
        <div className="toolbar examples">
          {Object.entries(texts.examples).map(([expression, name]) => (
            <Button key={expression} kind="quiet" onClick={() => onChange({ ...timing, expression })}>
              {name}
            </Button>
          ))}
        </div>
      )}
    </>
  );
}

/** The server works the times out, so they are the ones that it will keep. */
function Upcoming({ schedule }: { schedule: Schedule }) {
  const [texts, locale] = [useScheduleTexts(), useStore(language)];
  const load = () => bodyOf(POST("/api/agenda/preview", { body: { schedule } }));
  const { data, error } = useResource(JSON.stringify(schedule), load, UNCHANGING);
  if (error instanceof HttpError) {
    return (
      <p className="refusal">
        <Sentence text={error.message} />
      </p>
    );
  }
  return (
    <>
      <strong>{texts.upcoming}</strong>
      {!error &&
        data?.times.map((time) => (
          <time key={time} dateTime={time}>
            {timeIn(time, schedule.time_zone, locale)}
          </time>
        ))}
    </>
  );
}

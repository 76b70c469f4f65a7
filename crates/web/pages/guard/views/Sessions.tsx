import { Fragment, useCallback } from "react";
import { Button, Search, Segments } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal, Sentence } from "../../shared/Literal";
import { Pager, usePages } from "../../shared/Pager";
import { useAction, useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Badge, Empty, Failure, Heading, Loaded, Notice, Panel } from "../../shared/surfaces";
import { Ago, useTimeFormat } from "../../shared/time";
import { api, type Entry, type Session, type Step } from "../api";
import { FRESH, refreshAll } from "../live";
import { Changes, RestoreButton } from "../parts/Changes";
import { EntryRow } from "../parts/EntryRow";
import { CliName, Directory } from "../parts/labels";
import { useTexts } from "../texts";

const SESSIONS_PER_PAGE = 50;
const EVENTS_PER_PAGE = 200;

let cameFromList = false;
addEventListener("hashchange", ({ oldURL }) => {
  const [view, query] = new URL(oldURL).hash.split("?");
  cameFromList = view === linkTo("sessions") && !new URLSearchParams(query).has("id");
});

export function Sessions() {
  const id = useStore(route).query.get("id");
  return id ? <OneSession key={id} id={id} /> : <SessionList />;
}

function SessionList() {
  const { sessions: texts, views } = useTexts();
  const address = useStore(route).query;
  const [q, status] = [address.get("q") ?? "", address.get("show") === "active" ? "active" : "all"] as const;
  const pages = usePages(`${status} ${q}`);
  const offset = pages.cursor ?? 0;
  // One more than a page tells whether another page follows.
  const found = useResource(
    pages.key,
    () => api.sessions({ q, status, offset, limit: SESSIONS_PER_PAGE + 1 }),
    FRESH.totals,
  );
  return (
    <>
      <Heading title={views.sessions} hint={texts.hint}>
        <Segments
          label={texts.show}
          options={texts.filters}
          value={status}
          onChange={(show) => amendQuery({ show })}
        />
      </Heading>
      <search className="toolbar filters">
        <Search label={texts.search} value={q} onChange={(q) => amendQuery({ q })} />
      </search>
      <Panel>
        <Loaded from={found}>
          {({ sessions }) => (
            <>
              <div className="rows">
                {sessions.slice(0, SESSIONS_PER_PAGE).map((session) => (
                  <a
                    key={session.session_id}
                    className="item"
                    href={linkTo("sessions", { id: session.session_id })}
                  >
                    <div>
                      <p className="clipped title">
                        <Literal text={session.title ?? texts.untitled} />
                      </p>
                      <Particulars session={session} />
                    </div>
                    <Tallies session={session} />
                  </a>
                ))}
              </div>
              {sessions.length === 0 &&
                (q ? (
                  <Empty icon="search" title={texts.noMatch} />
                ) : (
                  <Empty icon="layers" title={texts.none} hint={texts.noneHint} />
                ))}
              <Pager
                pages={pages}
                next={sessions.length > SESSIONS_PER_PAGE ? offset + SESSIONS_PER_PAGE : null}
              />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}

function Particulars({ session }: { session: Session }) {
  const texts = useTexts().sessions;
  return (
    <span className="meta">
      {session.active && <span className="lamp good">{texts.active}</span>}
      <CliName framework={session.source_framework} />
      <Directory path={session.workspace_root} />
      <span>{texts.events(session.event_count)}</span>
      <Ago time={session.last_event_at} />
    </span>
  );
}

function Tallies({ session: { caution, decision_distribution } }: { session: Session }) {
  const texts = useTexts().sessions;
  const { defer = 0, block = 0 } = decision_distribution;
  return (
    <div className="toolbar">
      {caution && <Badge tone="info">{texts.caution}</Badge>}
      {defer > 0 && <Badge tone="warn">{texts.asked(defer)}</Badge>}
      {block > 0 && <Badge tone="bad">{texts.denied(block)}</Badge>}
    </div>
  );
}

function OneSession({ id }: { id: string }) {
  const { sessions: texts, views } = useTexts();
  const found = useResource(id, () => api.session(id), FRESH.totals);
  return (
    <>
      <a
        className="with-icon back"
        href={linkTo("sessions")}
        onClick={(click) => {
          // The list's own step of the history knows its page and its search.
          if (!cameFromList) return;
          click.preventDefault();
          history.back();
        }}
      >
        <Icon name="back" />
        {views.sessions}
      </a>
      <Loaded from={found}>
        {(session) => (
          <>
            <Heading
              title={<Literal text={session.title ?? texts.untitled} />}
              hint={<Particulars session={session} />}
            >
              <Tallies session={session} />
            </Heading>
            {session.caution && <Caution id={id} {...session.caution} />}
            <Timeline id={id} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Caution({ id, until, cause }: { id: string; until: string; cause: string }) {
  const [texts, format, releasing] = [useTexts().sessions, useTimeFormat(), useAction()];
  return (
    <>
      <Notice tone="info" icon="shield">
        <p>
          {texts.cautionUntil(format(until, "minute"))}
          <br />
          <span className="muted">
            <Sentence text={cause} />
          </span>
        </p>
        <Button busy={releasing.isBusy} onClick={() => releasing.run(() => api.release(id).then(refreshAll))}>
          {texts.release}
        </Button>
      </Notice>
      {releasing.error && <Failure error={releasing.error} />}
    </>
  );
}

function Timeline({ id }: { id: string }) {
  const [texts, pages] = [useTexts().sessions, usePages(id)];
  const feed = useResource(
    pages.key,
    async () => ({
      key: pages.key,
      ...(await api.feed({ session_id: id, before: pages.cursor, limit: EVENTS_PER_PAGE })),
    }),
    FRESH.lists,
  );
  const steps = useResource(id, () => api.steps(id), FRESH.totals).data ?? [];
  const showEnd = useCallback((end: HTMLElement | null) => void end?.scrollIntoView({ block: "end" }), []);
  return (
    <Panel title={texts.timeline}>
      <Loaded from={feed}>
        {({ key, entries, next_before }) => (
          <>
            <div className="entries timeline">
              <Turns entries={entries.toReversed()} steps={steps} />
            </div>
            <Pager pages={pages} next={next_before} />
            {/* The top of such a page is the middle of the session. */}
            {next_before && <div key={key} ref={showEnd} />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** Each entry with what it changed. A turn that changed anything ends with a way to take it back. */
function Turns({ entries, steps }: { entries: Entry[]; steps: Step[] }) {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const turns: Entry[][] = [];
  for (const entry of entries) {
    if (entry.event_type === "pre_prompt" || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(entry);
  }
  return turns.map((turn) => {
    const call = turn.map((entry) => byId.get(entry.event_id)).find((step) => step && !step.is_restore);
    return (
      <Fragment key={turn[0]?.event_id}>
        {turn.map((entry) => {
          const step = byId.get(entry.event_id);
          return (
            <Fragment key={entry.event_id}>
              <EntryRow entry={entry} inTimeline />
              {step && <Changes step={step} />}
            </Fragment>
          );
        })}
        {call && (
          <div className="turn-end">
            <RestoreButton stepId={call.id} reach="turn" kind="quiet" />
          </div>
        )}
      </Fragment>
    );
  });
}

import { Fragment, useEffect, useEffectEvent, useRef, useState, useSyncExternalStore } from "react";
import { Button } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { useAction } from "../../shared/resource";
import { amendQuery, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Empty, Failure, Notice } from "../../shared/surfaces";
import { useSharedTexts } from "../../shared/texts";
import { useTimeFormat } from "../../shared/time";
import { api, type Conversation, insist, type Message, type Schemas } from "../api";
import { DecisionCard } from "../decisions/DecisionCard";
import { useWaitingDecisions } from "../decisions/state";
import { Blocker, useBlockers } from "../parts/Blocker";
import { IconButton } from "../parts/controls";
import { Readiness } from "../parts/Readiness";
import { outbox, send } from "../state/outbox";
import { isOpen, unreadIn, useAgentName, useTeam } from "../state/team";
import { type Direction, firstIn, lastIn, type Timeline, useTimeline } from "../state/timeline";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useJobTexts } from "../texts/jobs";
import { ApprovalCard, RefuseAll } from "./ApprovalCard";
import { Composer } from "./Composer";
import { entriesOf } from "./entries";
import { FromAgent, MessageView, UnsentView } from "./messages";
import { RunCard } from "./RunCard";
import { useSteadyScroll } from "./scroll";

export function Chat({ conversation }: { conversation: Conversation }) {
  const [texts, stopping] = [useTexts(), useAction()];
  const { id, agents, working, waiting, triaging } = conversation;
  const computer = useTeam().computers.find((computer) => computer.id === conversation.computer);
  const wanted = Number(useStore(route).query.get("message"));
  const around = Number.isSafeInteger(wanted) && wanted > 0 ? wanted : undefined;
  const [openings, setOpenings] = useState(0);
  const showEnd = useRef(() => {});

  function reopenAtEnd() {
    amendQuery({ message: undefined });
    setOpenings(openings + 1);
  }

  return (
    <>
      <History key={`${around} ${openings}`} {...{ conversation, around, showEnd, reopenAtEnd }} />
      <div className="column below">
        <Readiness computer={computer} />
        {agents.length === 0 && (
          <Notice tone="warn" icon="people">
            <p>{texts.chat.noAgents}</p>
          </Notice>
        )}
        <RefuseAll conversation={id} />
        {stopping.error && <Failure error={stopping.error} />}
        <Composer
          draftKey={id}
          agents={agents}
          onSend={(draft) => {
            send(id, draft);
            showEnd.current();
          }}
        >
          {(working || triaging || waiting.length > 0) && (
            <Button
              className="button stop"
              icon="square"
              busy={stopping.isBusy}
              onClick={() => stopping.run(() => api.stop(id))}
            >
              {texts.chat.stop}
            </Button>
          )}
        </Composer>
      </div>
    </>
  );
}

interface HistoryProps {
  conversation: Conversation;
  around: number | undefined;
  /** Is given the function that shows the latest message. */
  showEnd: { current: () => void };
  reopenAtEnd: () => void;
}

function History(props: HistoryProps) {
  const texts = useSharedTexts();
  const { timeline, error, extend } = useTimeline(props.conversation.id, props.around);
  if (timeline && !error) return <Entries {...props} timeline={timeline} extend={extend} />;
  return (
    <div className="history">
      {error ? <Failure error={error} /> : <p className="loading muted">{texts.loading}</p>}
    </div>
  );
}

function showInTheMiddle(entry: HTMLElement | null) {
  entry?.scrollIntoView({ block: "center" });
}

function Entries(props: HistoryProps & { timeline: Timeline; extend: (direction: Direction) => void }) {
  const { conversation, around, timeline, extend, showEnd, reopenAtEnd } = props;
  const [texts, team, format] = [useTexts().chat, useTeam(), useTimeFormat()];
  const hasTheEnd = lastIn(timeline) >= conversation.last_number;
  const { scroller, isAtEnd, onScroll, hold, toEnd } = useSteadyScroll(!around, hasTheEnd);
  const [firstUnread] = useState(conversation.last_number - unreadIn(conversation, team) + 1);
  const [lastAtOpening] = useState(conversation.last_number);
  useReadMark(conversation, isAtEnd);
  useEffect(() => {
    showEnd.current = hasTheEnd ? toEnd : reopenAtEnd;
  });

  const entries = entriesOf(timeline, hasTheEnd);
  const unsent = useStore(outbox).filter(
    (each) => each.conversation === conversation.id && !timeline.messages.some(({ id }) => id === each.id),
  );
  const cardsFromFurtherUp = team.open_cards.filter(
    (card) =>
      card.conversation === conversation.id &&
      isOpen(card, Date.now()) &&
      !entries.some((entry) => "run" in entry && entry.run.id === card.run),
  );
  const decisions = useWaitingDecisions().filter((decision) => decision.conversation === conversation.id);
  // One that waits for tokens goes on by itself, and trying again would change nothing.
  const retriable = conversation.failed
    .filter((agent) => !conversation.waiting.includes(agent))
    .map((agent) => timeline.messages.findLast((message) => isFailureOf(agent, message)));
  const dayOf = (at: string | undefined) => at && new Date(at).toDateString();

  return (
    <div className="history">
      <div
        ref={scroller}
        className="scroller"
        role="log"
        aria-label={texts.messages}
        onScroll={onScroll}
        onClickCapture={({ target }) => (target as Element).closest("summary, .picture") && hold()}
      >
        <div className="column">
          {firstIn(timeline) > 1 && <More key={`older ${firstIn(timeline)}`} load={() => extend("older")} />}
          {entries.length + unsent.length === 0 && <Empty icon="message" title={texts.empty} />}
          {entries.map((entry, place) => {
            const before = entries[place - 1];
            const { continues } = entry;
            const number = "message" in entry ? entry.message.number : undefined;
            const isWanted = around !== undefined && number === around;
            const startsUnread =
              before &&
              "message" in before &&
              before.message.number === firstUnread - 1 &&
              firstUnread <= lastAtOpening;
            return (
              <Fragment key={entry.key}>
                {dayOf(entry.at) !== dayOf(before?.at) && (
                  <p className="divider">{format(entry.at, "day")}</p>
                )}
                {startsUnread && <p className="divider info">{texts.unread}</p>}
                <article ref={isWanted ? showInTheMiddle : undefined} aria-current={isWanted || undefined}>
                  {"message" in entry ? (
                    <MessageView
                      message={entry.message}
                      continues={continues}
                      canRetry={retriable.includes(entry.message)}
                    />
                  ) : (
                    <FromAgent agent={entry.run.agent} at={entry.at} continues={continues}>
                      <RunCard
                        run={entry.run}
                        cards={timeline.cards.filter((card) => card.run === entry.run.id)}
                      />
                    </FromAgent>
                  )}
                </article>
              </Fragment>
            );
          })}
          {hasTheEnd ? (
            <>
              {cardsFromFurtherUp.map((card) => (
                <FromAgent key={card.id} agent={card.agent} at={card.asked_at} continues={false}>
                  <ApprovalCard card={card} />
                </FromAgent>
              ))}
              {decisions.map((decision) => (
                <DecisionCard key={decision.id} decision={decision} isInChat />
              ))}
              {unsent.map((each) => (
                <UnsentView key={each.id} unsent={each} />
              ))}
              {(conversation.triaging || conversation.waiting.length > 0) && (
                <Coming conversation={conversation} />
              )}
            </>
          ) : (
            <More key={`newer ${lastIn(timeline)}`} load={() => extend("newer")} />
          )}
        </div>
      </div>
      {!isAtEnd && (
        <IconButton kind="plain" icon="down" label={texts.toEnd} onClick={() => showEnd.current()} />
      )}
    </div>
  );
}

function isFailureOf(agent: string, { author }: Message): boolean {
  return author.type === "system" && author.notice.type === "failed" && author.notice.agent === agent;
}

/** Loads more when it comes near the view. */
function More({ load }: { load: () => void }) {
  const texts = useSharedTexts();
  const element = useRef<HTMLParagraphElement>(null);
  const onNear = useEffectEvent(load);
  useEffect(() => {
    if (!element.current) return;
    const options = { root: element.current.closest(".scroller"), rootMargin: "600px" };
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && onNear(), options);
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return (
    <p ref={element} className="loading muted">
      {texts.loading}
    </p>
  );
}

function Coming({ conversation: { id, triaging, waiting } }: { conversation: Conversation }) {
  const [texts, nameOf] = [useTexts().chat, useAgentName()];
  const blocked =
    useBlockers()?.turns.filter((turn) => turn.conversation === id && waiting.includes(turn.agent)) ?? [];
  const next = waiting.filter((agent) => !blocked.some((turn) => turn.agent === agent));
  const paused = blocked.find(({ blocker }) => blocker.type === "backing_off");
  // Several agents may wait for the same thing.
  const causes = new Map(blocked.map(({ blocker }) => [JSON.stringify(blocker), blocker]));
  return (
    <>
      {(triaging || next.length > 0) && (
        <p className="from-system">
          <span className="spinner" />
          <Words text={triaging ? texts.triaging : texts.waiting(next.map(nameOf))} />
        </p>
      )}
      {[...causes].map(([key, blocker]) => (
        <p key={key} className="from-system">
          <Icon name="pause" />
          <span>
            {texts.blocked} <Blocker blocker={blocker} />
          </span>
        </p>
      ))}
      {paused && <TryNow conversation={id} agent={paused.agent} />}
    </>
  );
}

function TryNow(retry: Schemas["Retry"]) {
  const [texts, retrying] = [useJobTexts(), useAction()];
  return (
    <div className="toolbar end">
      {retrying.error && <Failure error={retrying.error} />}
      <Button busy={retrying.isBusy} onClick={() => retrying.run(() => api.retry(retry))}>
        {texts.tryNow}
      </Button>
    </div>
  );
}

function onVisibilityChange(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

function useReadMark(conversation: Conversation, isAtEnd: boolean) {
  const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  const isDue = unreadIn(conversation, useTeam()) > 0 && isAtEnd && !isHidden;
  const { id, last_number: number } = conversation;
  useEffect(() => {
    if (!isDue) return;
    const life = new AbortController();
    // If it fails, the conversation stays marked as unread.
    insist(() => api.markRead({ conversation: id, number }), life.signal).catch(() => {});
    return () => life.abort();
  }, [isDue, id, number]);
}

import { memo, useState } from "react";
import { Icon, type IconName } from "../../shared/Icon";
import { NotificationsButton } from "../../shared/NotificationsButton";
import { Preferences } from "../../shared/Preferences";
import { linkTo } from "../../shared/route";
import { Badge } from "../../shared/surfaces";
import { Ago, MINUTE, useNow } from "../../shared/time";
import type { Conversation } from "../api";
import logo from "../icon.svg";
import { awaitsReview } from "../review/Landing";
import { agentName, isOpen, type Team, unreadIn, useTeam } from "../state/team";
import { Words } from "../text/Words";
import { NAME, useTexts } from "../texts";
import { useCoachTexts } from "../texts/coach";
import { useHostTexts } from "../texts/host";
import { useReviewTexts } from "../texts/review";

/** The views that are not needed every day. */
const MORE = [
  ["schedules", "clock"],
  ["usage", "chart"],
  ["signals", "pulse"],
  ["verdicts", "shield"],
  ["people", "lock"],
] as const;

export function Sidebar({ view, current }: { view: string; current: string | undefined }) {
  const [texts, coach, host, review] = [useTexts(), useCoachTexts(), useHostTexts(), useReviewTexts()];
  const [team, now, [showsArchived, setShowsArchived]] = [useTeam(), useNow(MINUTE), useState(false)];
  const latestFirst = team.conversations.toSorted(
    (one, other) => Date.parse(other.updated_at) - Date.parse(one.updated_at),
  );
  const row = (conversation: Conversation) => (
    <Row
      key={conversation.id}
      conversation={conversation}
      agents={team.agents}
      unread={unreadIn(conversation, team)}
      asks={team.open_cards.some((card) => card.conversation === conversation.id && isOpen(card, now))}
      isCurrent={conversation.id === current}
    />
  );
  const link = (to: string, icon: IconName, label: string, count = 0) => (
    <a key={to} className="destination" href={linkTo(to)} aria-current={view === to ? "page" : undefined}>
      <Icon name={icon} />
      {label}
      {count > 0 && <b className="count info">{count}</b>}
    </a>
  );
  const archived = latestFirst.filter(({ archived }) => archived);

  return (
    <aside className="sidebar">
      <span className="brand">
        <img src={logo} alt="" />
        {NAME}
      </span>
      <div>
        {link("new", "plus", texts.start.title)}
        {link("jobs", "branch", review.title, latestFirst.filter(awaitsReview).length)}
        {link("search", "search", texts.search.title)}
        {link("study", "book", coach.title)}
        {link("agents", "people", texts.agents.title)}
        {link("computers", "computer", texts.computers.title)}
        <details open={view === "decisions" || MORE.some(([to]) => to === view) || undefined}>
          <summary className="destination">
            <Icon name="chevron" />
            {texts.more.title}
          </summary>
          <div className="more">
            {link("decisions", "check", host.decisions.title)}
            {MORE.map(([to, icon]) => link(to, icon, texts.more[to]))}
          </div>
        </details>
      </div>
      <nav aria-label={texts.list.title}>
        <h2>{texts.list.title}</h2>
        {latestFirst.length === 0 && <p className="muted">{texts.list.empty}</p>}
        {latestFirst.filter(({ archived }) => !archived).map(row)}
        {archived.length > 0 && (
          <details open={showsArchived} onToggle={(event) => setShowsArchived(event.currentTarget.open)}>
            <summary>{texts.list.archived(archived.length)}</summary>
            {showsArchived && archived.map(row)}
          </details>
        )}
      </nav>
      <NotificationsButton />
      <Preferences />
    </aside>
  );
}

/** Without the marks of an agent's Markdown. What a person typed stays as it is. */
function previewOf({ preview }: Conversation, agents: Team["agents"], ofNotice: (english: string) => string) {
  if (preview?.author === "system") return ofNotice(preview.text);
  const isMarkdown = agents.some(({ name }) => name === preview?.author);
  return isMarkdown ? preview?.text.replace(/\*\*|`|^#+ /g, "") : preview?.text;
}

interface RowProps {
  conversation: Conversation;
  agents: Team["agents"];
  unread: number;
  asks: boolean;
  isCurrent: boolean;
}

/** There may be hundreds, so each is given its part of the team's state and renders only when that changes. */
const Row = memo(function Row({ conversation, agents, unread, asks, isCurrent }: RowProps) {
  const texts = useTexts();
  const { id, title, last_number, working, waiting, failed, updated_at } = conversation;
  return (
    <a
      className="row"
      href={linkTo("chat", { id })}
      aria-current={isCurrent ? "page" : undefined}
      data-unread={unread > 0}
    >
      <strong className="clipped">
        <Words text={title || texts.list.untitled} />
      </strong>
      <Ago time={updated_at} />
      <span className="clipped">
        <Words
          text={
            working
              ? texts.chat.working(agentName(agents, working))
              : (previewOf(conversation, agents, texts.list.notice) ??
                (last_number > 0 ? "" : texts.chat.empty))
          }
        />
      </span>
      <span className="with-icon">
        {asks && <Badge tone="warn">{texts.list.asks}</Badge>}
        {!asks && !working && waiting.length > 0 && <Badge>{texts.list.waits}</Badge>}
        {!asks && failed.some((agent) => !waiting.includes(agent)) && (
          <Badge tone="bad">{texts.run.states.failed}</Badge>
        )}
        {!asks && working && <span className="spinner" />}
        {unread > 0 && (
          <b className="count info">
            {unread > 99 ? "99+" : unread}
            <span className="spoken"> {texts.list.unread}</span>
          </b>
        )}
      </span>
    </a>
  );
});

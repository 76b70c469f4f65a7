import { type ComponentType, useEffect, useRef, useState } from "react";
import { token } from "../shared/http";
import { lookUp } from "../shared/i18n";
import { Login, type LoginProblem } from "../shared/Login";
import { linkTo, route } from "../shared/route";
import { Shell } from "../shared/Shell";
import { useStore } from "../shared/store";
import { Empty, Notice } from "../shared/surfaces";
import { useSharedTexts } from "../shared/texts";
import { MINUTE, useNow } from "../shared/time";
import { api } from "./api";
import { Study } from "./coach/Study";
import { Decisions, DecisionsNotice } from "./decisions/Decisions";
import { useDecisionFeed, useWaitingDecisions } from "./decisions/state";
import logo from "./icon.svg";
import { TopBar } from "./parts/controls";
import { Sidebar } from "./parts/Sidebar";
import { Jobs } from "./review/Jobs";
import { useNotifications } from "./state/notifications";
import { deliver } from "./state/outbox";
import { connection, follow, isOpen, unreadIn, useTeam } from "./state/team";
import { tamed } from "./text/Words";
import { NAME, useTexts } from "./texts";
import { Agents } from "./views/Agents";
import { Computers } from "./views/Computers";
import { ConversationView } from "./views/Conversation";
import { People } from "./views/People";
import { Schedules } from "./views/Schedules";
import { SearchView } from "./views/Search";
import { Signals } from "./views/Signals";
import { Start } from "./views/Start";
import { Usage } from "./views/Usage";
import { Verdicts } from "./views/Verdicts";

const VIEWS: Record<string, ComponentType> = {
  jobs: Jobs,
  search: SearchView,
  study: Study,
  decisions: Decisions,
  agents: Agents,
  computers: Computers,
  schedules: Schedules,
  usage: Usage,
  signals: Signals,
  verdicts: Verdicts,
  people: People,
};

export function App({ loginProblem }: { loginProblem: LoginProblem | undefined }) {
  const [texts, secret] = [useTexts(), useStore(token)];
  // After a gap in the stream, everything that was built on it starts again.
  const [resets, setResets] = useState(0);
  const [reset] = useState(() => () => setResets((count) => count + 1));
  if (secret) return <Connected key={`${secret} ${resets}`} onReset={reset} />;
  return (
    <Shell name={NAME} logo={logo} destinations={[]} current="login">
      <Login texts={texts.login} command="king-ai up" check={api.checkToken} initialProblem={loginProblem} />
    </Shell>
  );
}

function Connected({ onReset }: { onReset: () => void }) {
  const texts = useSharedTexts();
  const [isLoaded, setLoaded] = useState(false);
  useEffect(() => {
    const life = new AbortController();
    // It fails only at a logout, which shows the login form.
    follow(life.signal, onReset).then(
      () => {
        setLoaded(true);
        deliver();
      },
      () => {},
    );
    return () => life.abort();
  }, [onReset]);
  return isLoaded ? <Frame /> : <p className="loading muted">{texts.loading}</p>;
}

function Frame() {
  const [texts, shared, team, { view, query }] = [useTexts(), useSharedTexts(), useTeam(), useStore(route)];
  const conversation =
    view === "chat" ? team.conversations.find(({ id }) => id === query.get("id")) : undefined;
  const main = useRef<HTMLElement>(null);
  const now = useNow(MINUTE);
  const isOffline = useStore(connection) === "offline";
  const asking = new Set(
    team.open_cards.filter((card) => isOpen(card, now)).map((card) => card.conversation),
  );
  useDecisionFeed();
  useNotifications();
  const decisions = useWaitingDecisions().length;
  const waiting =
    decisions +
    team.conversations.filter((each) => asking.has(each.id) || (!each.archived && unreadIn(each, team) > 0))
      .length;
  const title = conversation?.title ? `${tamed(conversation.title)} · ${NAME}` : NAME;
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) ${title}` : title;
  }, [title, waiting]);
  useEffect(() => {
    addEventListener("keydown", openSearch);
    return () => removeEventListener("keydown", openSearch);
  }, []);

  function content() {
    if (conversation) return <ConversationView key={conversation.id} conversation={conversation} />;
    const View = lookUp(VIEWS, view) ?? Start;
    if (view !== "chat") return <View />;
    return (
      <>
        <TopBar>{null}</TopBar>
        <Empty icon="message" title={texts.chat.missing} />
      </>
    );
  }

  return (
    <div className="frame" data-home={view === ""}>
      <button type="button" className="button skip" onClick={() => main.current?.focus()}>
        {shared.skip}
      </button>
      {isOffline && (
        <Notice tone="warn" icon="plug">
          <p>{texts.offline}</p>
        </Notice>
      )}
      {!isOffline && decisions > 0 && view !== "decisions" && <DecisionsNotice count={decisions} />}
      <Sidebar view={view} current={conversation?.id} />
      <main ref={main} tabIndex={-1}>
        {content()}
      </main>
    </div>
  );
}

function openSearch(event: KeyboardEvent) {
  if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  location.hash = linkTo("search");
}

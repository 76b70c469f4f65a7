import { useState } from "react";
import type { Conversation } from "../api";
import { Chat } from "../chat/Chat";
import { Composer } from "../chat/Composer";
import { Readiness } from "../parts/Readiness";
import { BLANK, type Draft } from "../state/drafts";
import { outbox, send } from "../state/outbox";
import { useTeam } from "../state/team";
import { useCoachTexts } from "../texts/coach";
import { ExerciseTiles } from "./exercises";
import { isCoachAlone } from "./identity";

/** The chat of a conversation that has the coach in it. */
export function Classroom({ conversation }: { conversation: Conversation }) {
  const { id, agents, last_number } = conversation;
  const [texts, { computers }] = [useCoachTexts(), useTeam()];
  const [hasWritten, setWritten] = useState(() => outbox.get().some((unsent) => unsent.conversation === id));
  if (hasWritten || last_number > 0 || !isCoachAlone(agents)) {
    return (
      <>
        <Legend />
        <Chat conversation={conversation} />
      </>
    );
  }

  function begin(draft: Draft) {
    send(id, draft);
    setWritten(true);
  }
  return (
    <div className="scroller">
      <div className="column start">
        <h2>{texts.welcome}</h2>
        <p className="muted welcome">{texts.hint}</p>
        <Readiness computer={computers.find((computer) => computer.id === conversation.computer)} />
        <Composer draftKey={id} agents={agents} onSend={begin} />
        <ExerciseTiles onChoose={(text) => begin({ ...BLANK, text })} />
      </div>
    </div>
  );
}

function Legend() {
  const texts = useCoachTexts().legend;
  return (
    <aside className="legend" aria-label={texts.title}>
      <mark className="core">{texts.core}</mark>
      <mark className="phrase">{texts.phrase}</mark>
      <span className="muted" title={texts.keys}>
        {texts.words}
      </span>
      <span className="spoken">{texts.keys}</span>
    </aside>
  );
}

import { useState } from "react";
import { Icon } from "../../shared/Icon";
import { Literal, spelledOut } from "../../shared/Literal";
import { linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { api, type Conversation } from "../api";
import { Chat } from "../chat/Chat";
import { Classroom } from "../coach/Classroom";
import { COACH, isCoachAlone } from "../coach/identity";
import { AgentPicker } from "../parts/agents";
import { DeleteButton, Field, FormDialog, IconButton, TopBar, valueIn } from "../parts/controls";
import { BLANK, editDraft } from "../state/drafts";
import { useAgentName } from "../state/team";
import { folderName } from "../text/units";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { Changes } from "./Changes";
import { Tasks } from "./Tasks";

const TABS = [
  { tab: "chat", View: Chat },
  { tab: "changes", View: Changes },
  { tab: "tasks", View: Tasks },
] as const;

export function ConversationView({ conversation }: { conversation: Conversation }) {
  const texts = useTexts();
  const nameOf = useAgentName();
  const [isEditing, setEditing] = useState(false);
  const wanted = useStore(route).query.get("tab");
  const { id, title, agents, place } = conversation;
  const tabs = isCoachAlone(agents) && !place.workspace ? [] : TABS;
  const { tab: current, View } = tabs.find(({ tab }) => tab === wanted) ?? TABS[0];
  return (
    <>
      <TopBar>
        <div className="about">
          <h1 className="clipped">
            <Words text={title || texts.list.untitled} />
          </h1>
          <p className="meta">
            <span className="clipped">
              <Words text={texts.names(agents.map(nameOf))} />
            </span>
            {place.workspace && (
              <span className="with-icon" title={spelledOut(place.workspace)}>
                <Icon name={place.isolation === "worktree" ? "branch" : "folder"} />
                <span className="clipped">
                  <Literal text={folderName(place.workspace)} /> · {texts.start.isolations[place.isolation]}
                </span>
              </span>
            )}
          </p>
        </div>
        {tabs.length > 0 && (
          <nav className="tabs" aria-label={texts.chat.views}>
            {tabs.map(({ tab }) => (
              <a
                key={tab}
                href={linkTo("chat", { id, tab })}
                aria-current={tab === current ? "page" : undefined}
              >
                {texts.chat.tabs[tab]}
              </a>
            ))}
          </nav>
        )}
        <IconButton icon="settings" label={texts.chat.settings} onClick={() => setEditing(true)} />
      </TopBar>
      {current === "chat" && agents.includes(COACH) ? (
        <Classroom conversation={conversation} />
      ) : (
        <View conversation={conversation} />
      )}
      {isEditing && <Settings conversation={conversation} onClose={() => setEditing(false)} />}
    </>
  );
}

function Settings({ conversation, onClose }: { conversation: Conversation; onClose: () => void }) {
  const texts = useTexts();
  const [agents, setAgents] = useState(conversation.agents);
  const save = (values: FormData) =>
    api.update({
      conversation: conversation.id,
      title: valueIn(values, "title"),
      // The server refuses any team while a turn runs, even the same one.
      agents: agents.join() === conversation.agents.join() ? undefined : agents,
      archived: values.has("archived"),
    });
  async function remove() {
    await api.remove(conversation.id);
    editDraft(conversation.id, () => BLANK);
    location.hash = linkTo("new");
  }
  return (
    <FormDialog title={texts.chat.settings} action={texts.save} onSubmit={save} onClose={onClose}>
      <Field label={texts.chat.title}>
        <input name="title" defaultValue={conversation.title} />
      </Field>
      <div className="field">
        {texts.agents.title}
        <AgentPicker chosen={agents} onChange={setAgents} />
      </div>
      <label className="with-icon">
        <input type="checkbox" name="archived" defaultChecked={conversation.archived} />
        {texts.chat.archived}
      </label>
      <div className="toolbar">
        <DeleteButton label={texts.chat.delete} question={texts.chat.deleteTitle} onDelete={remove}>
          <p>{texts.chat.deleteHint}</p>
        </DeleteButton>
      </div>
    </FormDialog>
  );
}

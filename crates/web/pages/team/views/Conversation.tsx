import { useState } from "react";
import { Icon } from "../../shared/Icon";
import { Literal, spelledOut } from "../../shared/Literal";
import { linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import type { Conversation } from "../api";
import { Chat } from "../chat/Chat";
import { Classroom } from "../coach/Classroom";
import { COACH, isCoachAlone } from "../coach/identity";

import { IconButton, TopBar } from "../parts/controls";

import { useAgentName, useTeam } from "../state/team";
import { folderName } from "../text/units";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { Changes } from "./Changes";
import { ConversationSettings } from "./ConversationSettings";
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
  const { computers } = useTeam();
  const computer = computers.length > 1 && computers.find((each) => each.id === conversation.computer);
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
            {computer && (
              <span className="with-icon">
                <Icon name="computer" />
                <span className="clipped">
                  <Literal text={computer.name} />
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
      {isEditing && <ConversationSettings conversation={conversation} onClose={() => setEditing(false)} />}
    </>
  );
}

import { useState } from "react";
import { Segments } from "../../shared/controls";
import { Icon } from "../../shared/Icon";

import { linkTo } from "../../shared/route";
import { api, newId } from "../api";
import { Composer } from "../chat/Composer";
import { isCoachAlone } from "../coach/identity";
import { AgentPicker } from "../parts/agents";
import { TopBar } from "../parts/controls";
import { foldersOf, type PlaceChoice, PlaceFields } from "../parts/PlaceFields";
import { Readiness } from "../parts/Readiness";
import type { Draft } from "../state/drafts";
import { send } from "../state/outbox";
import { createSavedValue } from "../state/saved";
import { apply, defaultsOf, usableComputers, useTeam } from "../state/team";
import { useTexts } from "../texts";
import { useCoachTexts } from "../texts/coach";

/** No conversation's id can be this. */
const DRAFT_KEY = "(new)";

/** The folder that this person chose last. */
const lastFolder = createSavedValue("team.folder", "");

export function Start() {
  const texts = useTexts().start;
  const [team, coach] = [useTeam(), useCoachTexts()];
  const defaults = defaultsOf(team);
  const [id] = useState(newId);
  const [crew, setCrew] = useState({ kind: "single" as "single" | "team", agents: [defaults.agent] });
  const [chosen, setChosen] = useState<Partial<PlaceChoice>>({ folder: lastFolder.get() });

  const folders = foldersOf(team);
  const needsFolder = !isCoachAlone(crew.agents);
  const folder = needsFolder ? (folders.find(({ key }) => key === chosen.folder) ?? folders[0]) : undefined;
  const usualIsolation = crew.agents.length > 1 ? "worktree" : "in_place";
  const isolation = folder?.is_repository ? (chosen.isolation ?? usualIsolation) : "in_place";
  const setup = chosen.setup ?? "";

  async function start(draft: Draft) {
    const conversation = await api.create({
      id,
      agents: crew.agents,
      computer: folder?.computer.id,
      workspace: folder?.path,
      isolation: folder && isolation,
      setup_command: (isolation === "worktree" && setup.trim()) || undefined,
    });
    apply({ type: "conversation", conversation });
    if (folder) lastFolder.set(folder.key);
    send(id, draft);
    location.hash = linkTo("chat", { id });
  }

  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
      </TopBar>
      <div className="scroller">
        <div className="column start">
          <h2>{texts.question}</h2>
          <Readiness computer={folder?.computer ?? usableComputers(team)[0]} />
          <Composer draftKey={DRAFT_KEY} agents={crew.agents} onSend={start} />
          <dl className="facts choices">
            <dt>{texts.who}</dt>
            <dd>
              <Segments
                label={texts.who}
                options={texts.crews}
                value={crew.kind}
                onChange={(kind) =>
                  setCrew({ kind, agents: kind === "team" ? defaults.team : [defaults.agent] })
                }
              />
              <AgentPicker
                chosen={crew.agents}
                isSingle={crew.kind === "single"}
                onChange={(agents) => setCrew({ ...crew, agents })}
              />
            </dd>
            {folder && (
              <PlaceFields
                folders={folders}
                choice={{ folder: folder.key, isolation, setup }}
                onChange={(change) => setChosen({ ...chosen, ...change })}
              />
            )}
          </dl>
          <a className="with-icon invitation" href={linkTo("study")}>
            <Icon name="book" />
            {coach.invitation}
          </a>
        </div>
      </div>
    </>
  );
}

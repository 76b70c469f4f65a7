import { useState } from "react";
import { Segments, Select } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { dictionary, useDictionary } from "../../shared/i18n";
import { spelledOut } from "../../shared/Literal";
import { linkTo } from "../../shared/route";
import { api, newId, type Schemas } from "../api";
import { Composer } from "../chat/Composer";
import { isCoachAlone } from "../coach/identity";
import { AgentPicker } from "../parts/agents";
import { TopBar } from "../parts/controls";
import { Readiness } from "../parts/Readiness";
import type { Draft } from "../state/drafts";
import { send } from "../state/outbox";
import { apply, useTeam } from "../state/team";
import { useTexts } from "../texts";
import { useCoachTexts } from "../texts/coach";

/** No conversation's id can be this. */
const DRAFT_KEY = "(new)";
const OWN_FOLDER = { path: "", is_repository: false };
const OWN_FOLDER_NAME = dictionary({ en: "The agent's own folder", "zh-CN": "智能体自己的文件夹" });

export function Start() {
  const texts = useTexts().start;
  const [team, ownFolder, coach] = [useTeam(), useDictionary(OWN_FOLDER_NAME), useCoachTexts()];
  const [id] = useState(newId);
  const [crew, setCrew] = useState({ kind: "single" as "single" | "team", agents: [team.default_agent] });
  const [chosenFolder, setFolder] = useState("");
  const [chosenIsolation, setIsolation] = useState<Schemas["Isolation"]>();
  const [setup, setSetup] = useState("");

  const computers = team.computers
    .filter(({ revoked }) => !revoked)
    .toSorted((one, other) => Number(other.online) - Number(one.online));
  const folders = computers.flatMap((computer) =>
    [...computer.status.workspaces, OWN_FOLDER].map((workspace) => ({
      ...workspace,
      computer,
      key: `${computer.id} ${workspace.path}`,
    })),
  );
  const needsFolder = !isCoachAlone(crew.agents);
  const folder = needsFolder ? (folders.find(({ key }) => key === chosenFolder) ?? folders[0]) : undefined;
  const labelOf = ({ path, computer }: (typeof folders)[number]) =>
    spelledOut(`${computers.length > 1 ? `${computer.status.host_name}: ` : ""}${path || ownFolder}`);
  const usualIsolation = crew.agents.length > 1 ? "worktree" : "in_place";
  const isolation = folder?.is_repository ? (chosenIsolation ?? usualIsolation) : "in_place";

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
          <Readiness computer={folder?.computer ?? computers[0]} />
          <Composer draftKey={DRAFT_KEY} agents={crew.agents} onSend={start} />
          <dl className="facts">
            <dt>{texts.who}</dt>
            <dd>
              <Segments
                label={texts.who}
                options={texts.crews}
                value={crew.kind}
                onChange={(kind) =>
                  setCrew({ kind, agents: kind === "team" ? team.default_team : [team.default_agent] })
                }
              />
              <AgentPicker
                chosen={crew.agents}
                isSingle={crew.kind === "single"}
                onChange={(agents) => setCrew({ ...crew, agents })}
              />
            </dd>
            {folder && (
              <>
                <dt>{texts.workspace}</dt>
                <dd>
                  <Select
                    label={texts.workspace}
                    options={Object.fromEntries(folders.map((each) => [each.key, labelOf(each)]))}
                    value={folder.key}
                    onChange={setFolder}
                  />
                </dd>
                <dt>{texts.where}</dt>
                <dd>
                  {folder.is_repository && (
                    <Segments
                      label={texts.where}
                      options={texts.isolations}
                      value={isolation}
                      onChange={setIsolation}
                    />
                  )}
                  <p className="muted">
                    {folder.is_repository ? texts.isolationHints[isolation] : texts.noRepository}
                  </p>
                </dd>
              </>
            )}
            {isolation === "worktree" && (
              <>
                <dt>{texts.setup}</dt>
                <dd>
                  <input
                    className="mono"
                    aria-label={texts.setup}
                    placeholder="npm ci"
                    value={setup}
                    onChange={(event) => setSetup(event.target.value)}
                  />
                  <p className="muted">{texts.setupHint}</p>
                </dd>
              </>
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

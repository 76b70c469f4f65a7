import { type ReactNode, useState } from "react";
import { linkTo } from "../../shared/route";
import { api, type Conversation } from "../api";
import { AgentPicker } from "../parts/agents";
import { DeleteButton, Field, FormDialog, Overtaken, valueIn } from "../parts/controls";
import { foldersOf, keyOf, type PlaceChoice, PlaceFields, useFolderLabel } from "../parts/PlaceFields";
import { BLANK, editDraft } from "../state/drafts";
import { useTeam } from "../state/team";
import { useTexts } from "../texts";

interface SettingsProps {
  conversation: Conversation;
  onClose: () => void;
}

function choiceIn({ computer, place }: Conversation): PlaceChoice {
  return {
    folder: keyOf(computer, place.workspace),
    isolation: place.isolation,
    setup: place.setup_command ?? "",
  };
}

export function ConversationSettings({ conversation, onClose }: SettingsProps) {
  const [opened, setOpened] = useState(conversation);
  return (
    <Form key={opened.revision} opened={opened} onClose={onClose}>
      {conversation.revision !== opened.revision && <Overtaken onReload={() => setOpened(conversation)} />}
    </Form>
  );
}

function Form({
  opened,
  onClose,
  children,
}: {
  opened: Conversation;
  onClose: () => void;
  children: ReactNode;
}) {
  const [texts, team, labelOf] = [useTexts(), useTeam(), useFolderLabel()];
  const [agents, setAgents] = useState(opened.agents);
  const [chosen, setChosen] = useState(() => choiceIn(opened));
  const folders = foldersOf(team);
  const folder = folders.find(({ key }) => key === chosen.folder);
  const choice: PlaceChoice = folder?.is_repository === false ? { ...chosen, isolation: "in_place" } : chosen;
  const was = choiceIn(opened);
  const moves = choice.folder !== was.folder || choice.isolation !== was.isolation;
  const formerComputer = team.computers.find(({ id }) => id === opened.computer);

  // Only what was changed is sent: while a turn runs, the server refuses any team or place, even the same.
  function save(values: FormData) {
    const title = valueIn(values, "title");
    const place = {
      workspace: folder?.path ?? opened.place.workspace ?? "",
      isolation: choice.isolation,
      setup_command: choice.setup.trim(),
    };
    return api.update({
      conversation: opened.id,
      revision: opened.revision,
      title: title === opened.title ? undefined : title,
      agents: agents.join() === opened.agents.join() ? undefined : agents,
      archived: values.has("archived") === opened.archived ? undefined : !opened.archived,
      computer: moves ? folder?.computer.id : undefined,
      place: moves || choice.setup !== was.setup ? place : undefined,
    });
  }

  async function remove() {
    await api.remove(opened.id);
    editDraft(opened.id, () => BLANK);
    location.hash = linkTo("new");
  }

  return (
    <FormDialog title={texts.chat.settings} action={texts.save} onSubmit={save} onClose={onClose}>
      {children}
      <Field label={texts.chat.title}>
        <input name="title" defaultValue={opened.title} />
      </Field>
      <div className="field">
        {texts.agents.title}
        <AgentPicker chosen={agents} onChange={setAgents} />
      </div>
      <dl className="facts choices">
        <PlaceFields
          folders={folders}
          choice={choice}
          otherLabel={texts.chat.unavailable(labelOf(opened.place.workspace, formerComputer))}
          onChange={(change) => setChosen({ ...chosen, ...change })}
        />
      </dl>
      {moves && opened.last_number > 0 && <p className="remark">{texts.chat.moveHint}</p>}
      <label className="with-icon">
        <input type="checkbox" name="archived" defaultChecked={opened.archived} />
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

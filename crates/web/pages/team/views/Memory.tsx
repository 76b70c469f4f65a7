import { useState } from "react";
import { UNCHANGING, useAction, useResource } from "../../shared/resource";
import { Failure, Loaded, Panel } from "../../shared/surfaces";
import { api, isConflict, type Schemas } from "../api";
import { SaveButton } from "../parts/controls";
import { createSavedTable } from "../state/saved";
import { Words } from "../text/Words";
import { useTexts } from "../texts";

const unsavedMemories = createSavedTable<Schemas["Memory"]>("team.memories");

export function Memory({ agent }: { agent: string }) {
  const memory = useResource(agent, () => api.memory(agent), UNCHANGING);
  return (
    <Panel title={useTexts().agents.memory}>
      <Loaded from={memory}>{(loaded) => <MemoryForm agent={agent} loaded={loaded} />}</Loaded>
    </Panel>
  );
}

function MemoryForm({ agent, loaded }: { agent: string; loaded: Schemas["Memory"] }) {
  const [texts, saving] = [useTexts().agents, useAction()];
  const [stored, setStored] = useState(loaded);
  const { text, revision } = unsavedMemories.useValue(agent) ?? stored;
  const [isOvertaken, setOvertaken] = useState(false);

  function forget() {
    unsavedMemories.set(agent, undefined);
    setOvertaken(false);
  }

  async function save() {
    try {
      setStored(await api.saveMemory({ agent, memory: { revision, text } }));
      forget();
    } catch (error) {
      if (!isConflict(error)) throw error;
      const newer = await api.memory(agent);
      setStored(newer);
      unsavedMemories.set(agent, { revision: newer.revision, text });
      setOvertaken(true);
    }
  }

  return (
    <form
      className="stack padded"
      onSubmit={(event) => {
        event.preventDefault();
        saving.run(save);
      }}
    >
      <p className="muted">{texts.memoryHint}</p>
      <textarea
        className="mono"
        rows={7}
        aria-label={texts.memory}
        value={text}
        onChange={(event) => unsavedMemories.set(agent, { revision, text: event.target.value })}
      />
      {isOvertaken && (
        <div className="advice warn" role="alert">
          <p>{texts.memoryChanged}</p>
          <pre className="block">
            <Words text={stored.text} />
          </pre>
        </div>
      )}
      {saving.error && <Failure error={saving.error} />}
      <SaveButton isEdited={text !== stored.text} onDiscard={forget} isBusy={saving.isBusy} />
    </form>
  );
}

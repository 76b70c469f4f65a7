import { useState } from "react";
import { Button } from "../../shared/controls";
import { HttpError } from "../../shared/http";
import { Icon } from "../../shared/Icon";
import { useAction, useResource } from "../../shared/resource";
import { linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Failure, Loaded, Notice, Panel } from "../../shared/surfaces";
import { type Agent, api, type Engine, type Schemas } from "../api";
import { Avatar } from "../parts/agents";
import { Field, TopBar } from "../parts/controls";
import { createSavedTable } from "../state/saved";
import { apply, signals, useTeam } from "../state/team";
import { Words } from "../text/Words";
import { ENGINE_NAMES, useTexts } from "../texts";
import { useUsageTexts } from "../texts/usage";
import { type ContractDraft, ContractFields, contractOf, draftOf } from "./Contract";

const NEWCOMER: Agent = { id: "", name: "", role: "builder" };
const ONCE = { signal: signals.never, pause: 0 };
const CONFLICT = 409;

type Edits = Partial<Agent> & { contract?: ContractDraft };

const unsavedSettings = createSavedTable<Edits>("team.settings");
const unsavedMemories = createSavedTable<Schemas["Memory"]>("team.memories");

export function Agents() {
  const [texts, { agents }, { query }] = [useTexts().agents, useTeam(), useStore(route)];
  const current = query.has("new")
    ? NEWCOMER
    : (agents.find(({ id }) => id === query.get("id")) ?? agents[0] ?? NEWCOMER);
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
        <a className="button" href={linkTo("agents", { new: "1" })}>
          <Icon name="plus" />
          {texts.add}
        </a>
      </TopBar>
      <div className="scroller">
        <div className="column wide agents">
          <nav aria-label={texts.title}>
            {agents.map(({ id, name, role, engine, disabled }) => (
              <a
                key={id}
                className="destination"
                href={linkTo("agents", { id })}
                aria-current={id === current.id ? "page" : undefined}
              >
                <Avatar id={id} />
                <span>
                  <strong className="clipped">
                    <Words text={name} />
                  </strong>
                  <small className="muted clipped">
                    {disabled
                      ? texts.paused
                      : `${texts.roles[role]} · ${engine ? ENGINE_NAMES[engine] : texts.byDefault}`}
                  </small>
                </span>
              </a>
            ))}
          </nav>
          <div key={current.id} className="stack">
            <Settings saved={current} />
            {current.id && <Memory agent={current.id} />}
          </div>
        </div>
      </div>
    </>
  );
}

function Settings({ saved }: { saved: Agent }) {
  const [{ agents: texts }, usage, team, saving] = [useTexts(), useUsageTexts(), useTeam(), useAction()];
  const edits = unsavedSettings.useValue(saved.id);
  const forget = () => unsavedSettings.set(saved.id, undefined);
  const { contract, ...agent } = { ...saved, ...edits };
  const edit = (change: Edits) => unsavedSettings.set(saved.id, { ...edits, ...change });
  const bound = (name: "id" | "name" | "instructions" | "model" | "fast_model" | "reasoning_effort") => ({
    value: agent[name] ?? "",
    onChange: (event: { target: { value: string } }) => edit({ [name]: event.target.value }),
  });

  const statuses = team.computers.filter(({ revoked }) => !revoked).map(({ status }) => status);
  const isInstalled = (name: string) =>
    statuses.some(({ engines }) => engines.some(({ engine, installed }) => engine === name && installed));
  const inUse = agent.engine ? [agent.engine] : statuses.map((status) => status.default_engine);
  const ignoresEffort = agent.reasoning_effort?.trim()
    ? inUse.find((engine) => engine && engine !== "grok")
    : undefined;
  // Saving under an id that is in use would replace that agent.
  const isTaken = !saved.id && team.agents.some(({ id }) => id.toLowerCase() === agent.id.toLowerCase());

  async function save() {
    const structured_reply = contract ? contractOf(contract, saved.structured_reply) : saved.structured_reply;
    apply({ type: "agent", agent: await api.saveAgent({ ...agent, structured_reply }) });
    forget();
    location.hash = linkTo("agents", { id: agent.id });
  }

  return (
    <Panel title={saved.id ? texts.settings(saved.id) : texts.add}>
      <form
        className="stack padded"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isTaken) saving.run(save);
        }}
      >
        {!saved.id && (
          <Field label={texts.id} hint={isTaken ? texts.idTaken : texts.idHint}>
            <input
              required
              pattern="[A-Za-z0-9][\w\-]*"
              maxLength={64}
              aria-invalid={isTaken}
              {...bound("id")}
            />
          </Field>
        )}
        <div className="pair">
          <Field label={texts.name}>
            <input required {...bound("name")} />
          </Field>
          <Field label={texts.role}>
            <select
              value={agent.role}
              onChange={(event) => edit({ role: event.target.value as Agent["role"] })}
            >
              {Object.entries(texts.roles).map(([role, name]) => (
                <option key={role} value={role}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field label={texts.engine}>
            <select
              value={agent.engine ?? ""}
              onChange={(event) => edit({ engine: (event.target.value as Engine) || null })}
            >
              <option value="">{texts.byDefault}</option>
              {Object.entries(ENGINE_NAMES).map(([engine, name]) => (
                <option key={engine} value={engine}>
                  {isInstalled(engine) ? name : texts.notInstalled(name)}
                </option>
              ))}
            </select>
          </Field>
          <Field label={texts.model}>
            <input placeholder={texts.enginesOwn} {...bound("model")} />
          </Field>
          <Field label={texts.effort} hint={texts.effortHint}>
            <input list="efforts" placeholder={texts.enginesOwn} {...bound("reasoning_effort")} />
          </Field>
          <Field label={texts.fastModel} hint={texts.fastModelHint}>
            <input placeholder={texts.enginesOwn} {...bound("fast_model")} />
          </Field>
          <Field label={usage.budget} hint={usage.budgetHint}>
            <input
              type="number"
              inputMode="numeric"
              min={0}
              max={Number.MAX_SAFE_INTEGER}
              placeholder={usage.computersOwn}
              value={agent.token_budget ?? ""}
              onChange={({ target }) => edit({ token_budget: target.value ? target.valueAsNumber : null })}
            />
          </Field>
        </div>
        <datalist id="efforts">
          {["low", "medium", "high"].map((effort) => (
            <option key={effort} value={effort} />
          ))}
        </datalist>
        {ignoresEffort && (
          <Notice tone="warn" icon="warning">
            <p>{texts.effortIgnored(ENGINE_NAMES[ignoresEffort])}</p>
          </Notice>
        )}
        <Field label={texts.instructions}>
          <textarea rows={4} {...bound("instructions")} />
        </Field>
        <ContractFields
          draft={contract ?? draftOf(saved.structured_reply)}
          onChange={(contract) => edit({ contract })}
        />
        <label className="with-icon">
          <input
            type="checkbox"
            checked={!!agent.disabled}
            onChange={(event) => edit({ disabled: event.target.checked })}
          />
          {texts.pause}
        </label>
        {saving.error && <Failure error={saving.error} />}
        <SaveButton isEdited={!saved.id || !!edits} onDiscard={forget} isBusy={saving.isBusy} />
      </form>
    </Panel>
  );
}

function SaveButton({
  isEdited,
  isBusy,
  onDiscard,
}: {
  isEdited: boolean;
  isBusy: boolean;
  onDiscard: () => void;
}) {
  const texts = useTexts();
  return (
    <div className="toolbar end">
      {isEdited && (
        <Button kind="quiet" onClick={onDiscard}>
          {texts.discard}
        </Button>
      )}
      <Button
        type="submit"
        kind={isEdited ? "primary" : "plain"}
        icon={isEdited ? undefined : "check"}
        busy={!isEdited || isBusy}
      >
        {isEdited ? texts.save : texts.saved}
      </Button>
    </div>
  );
}

function Memory({ agent }: { agent: string }) {
  const memory = useResource(agent, () => api.memory(agent), ONCE);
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
      if (!(error instanceof HttpError && error.status === CONFLICT)) throw error;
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

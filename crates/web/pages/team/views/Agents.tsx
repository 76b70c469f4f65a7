import { useState } from "react";
import { Button } from "../../shared/controls";

import { Icon } from "../../shared/Icon";
import { useAction } from "../../shared/resource";
import { linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Failure, Notice, Panel } from "../../shared/surfaces";
import { type Agent, api, type Engine } from "../api";
import { COACH } from "../coach/identity";
import { Avatar } from "../parts/agents";
import { DeleteButton, Field, FormDialog, SaveButton, TopBar, valueIn } from "../parts/controls";
import { createSavedTable } from "../state/saved";
import { apply, useTeam } from "../state/team";
import { tamed, Words } from "../text/Words";
import { ENGINE_NAMES, useTexts } from "../texts";
import { useJobTexts } from "../texts/jobs";
import { useUsageTexts } from "../texts/usage";
import { type ContractDraft, ContractFields, contractOf, draftOf } from "./Contract";
import { Memory } from "./Memory";

const NEWCOMER: Agent = { id: "", name: "", role: "builder", revision: 0 };
const ID_RULES = { required: true, pattern: "[A-Za-z0-9][\\w\\-]*", maxLength: 64 };

/** `revision` is that of the settings when the first edit was made. */
type Edits = Partial<Agent> & { contract?: ContractDraft };

const unsavedSettings = createSavedTable<Edits>("team.settings");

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
            {current.id && <Identity agent={current} />}
          </div>
        </div>
      </div>
    </>
  );
}

function Settings({ saved }: { saved: Agent }) {
  const [{ agents: texts }, usage, team, saving] = [useTexts(), useUsageTexts(), useTeam(), useAction()];
  const [jobs, edits] = [useJobTexts(), unsavedSettings.useValue(saved.id)];
  const forget = () => unsavedSettings.set(saved.id, undefined);
  const { contract, ...agent } = { ...saved, ...edits };
  const edit = (change: Edits) =>
    unsavedSettings.set(saved.id, { revision: saved.revision, ...edits, ...change });
  const bound = (name: "id" | "name" | "instructions" | "model" | "fast_model" | "reasoning_effort") => ({
    value: agent[name] ?? "",
    onChange: (event: { target: { value: string } }) => edit({ [name]: event.target.value }),
  });

  const statuses = team.computers.filter(({ revoked }) => !revoked).map(({ status }) => status);
  const isInstalled = (name: string) =>
    statuses.some(({ engines }) => engines.some(({ engine, installed }) => engine === name && installed));
  const engineOptions = Object.entries(ENGINE_NAMES).map(([engine, name]) => (
    <option key={engine} value={engine}>
      {isInstalled(engine) ? name : texts.notInstalled(name)}
    </option>
  ));
  const inUse = agent.engine ? [agent.engine] : statuses.map((status) => status.default_engine);
  const ignoresEffort = agent.reasoning_effort?.trim()
    ? inUse.find((engine) => engine && engine !== "grok")
    : undefined;
  // Saving under an id that is in use would replace that agent.
  const isTaken = !saved.id && team.agents.some(({ id }) => id.toLowerCase() === agent.id.toLowerCase());

  const isOvertaken = !!edits && !saving.isBusy && agent.revision !== saved.revision;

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
          if (!isTaken && !isOvertaken) saving.run(save);
        }}
      >
        {!saved.id && (
          <Field label={texts.id} hint={isTaken ? texts.idTaken : texts.idHint}>
            <input {...ID_RULES} aria-invalid={isTaken} {...bound("id")} />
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
              {engineOptions}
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
          <Field label={jobs.limit} hint={jobs.limitHint}>
            <input
              type="number"
              inputMode="numeric"
              min={1}
              max={16}
              placeholder="4"
              value={agent.max_conversations ?? ""}
              onChange={({ target }) =>
                edit({ max_conversations: target.value ? target.valueAsNumber : null })
              }
            />
          </Field>
          <Field label={jobs.fallback} hint={jobs.fallbackHint}>
            <select
              value={agent.fallback_engine ?? ""}
              onChange={(event) => edit({ fallback_engine: (event.target.value as Engine) || null })}
            >
              <option value="">{jobs.noFallback}</option>
              {engineOptions}
            </select>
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
        {isOvertaken && (
          <Dispute saved={saved} edits={edits} onKeepMine={() => edit({ revision: saved.revision })} />
        )}
        {saving.error && !isOvertaken && <Failure error={saving.error} />}
        <SaveButton
          isEdited={!saved.id || !!edits}
          onDiscard={forget}
          isBusy={saving.isBusy || isOvertaken}
        />
      </form>
    </Panel>
  );
}

/** Someone has saved other settings since these edits began. Shows theirs, where these differ. */
function Dispute({ saved, edits, onKeepMine }: { saved: Agent; edits: Edits; onKeepMine: () => void }) {
  const texts = useTexts().agents;
  const theirs = Object.entries(saved).filter(
    ([name, value]) => name !== "revision" && name in edits && value !== edits[name as keyof Edits],
  );
  return (
    <div className="advice warn" role="alert">
      <p>{texts.settingsChanged}</p>
      {theirs.map(([name, value]) => (
        <pre key={name} className="block">
          <Words text={`${value ?? ""}`} />
        </pre>
      ))}
      <Button onClick={onKeepMine}>{texts.keepMine}</Button>
    </div>
  );
}

function Identity({ agent: { id, name } }: { agent: Agent }) {
  const { agents: texts, save } = useTexts();
  const [isRenaming, setRenaming] = useState(false);

  async function rename(values: FormData) {
    const agent = await api.renameAgent({ agent: id, to: valueIn(values, "id") ?? id });
    unsavedSettings.set(agent.id, unsavedSettings.get(id));
    if (agent.id !== id) unsavedSettings.set(id, undefined);
    apply({ type: "agent", agent });
    location.hash = linkTo("agents", { id: agent.id });
  }

  async function remove() {
    await api.removeAgent(id);
    unsavedSettings.set(id, undefined);
  }

  return (
    <div className="toolbar end">
      {id !== COACH && (
        <Button kind="quiet" onClick={() => setRenaming(true)}>
          {texts.rename}
        </Button>
      )}
      <DeleteButton label={texts.remove} question={texts.removeTitle(tamed(name))} onDelete={remove}>
        <p>{texts.removeHint}</p>
      </DeleteButton>
      {isRenaming && (
        <FormDialog title={texts.rename} action={save} onSubmit={rename} onClose={() => setRenaming(false)}>
          <Field label={texts.id} hint={texts.renameHint}>
            <input name="id" defaultValue={id} {...ID_RULES} />
          </Field>
        </FormDialog>
      )}
    </div>
  );
}

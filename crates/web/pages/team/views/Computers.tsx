import { useState } from "react";
import { Confirm } from "../../shared/Confirm";
import { Button, CommandToCopy } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal, Prose, Sentence, spelledOut } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { Badge, Empty, Failure, Notice, Panel } from "../../shared/surfaces";
import { Ago, minutesAndSeconds, SECOND, useNow } from "../../shared/time";
import { api, type Computer, type Schemas } from "../api";
import { Actions } from "../parts/Advice";
import { DeleteButton, Field, FormDialog, TopBar, valueIn } from "../parts/controls";
import { useTeam } from "../state/team";
import { ENGINE_NAMES, useTexts } from "../texts";

export function Computers() {
  const [texts, { computers }, offering] = [useTexts().computers, useTeam(), useAction()];
  const [offer, setOffer] = useState<Schemas["PairingOffer"]>();
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
        <Button
          icon="plus"
          busy={offering.isBusy}
          onClick={() => offering.run(() => api.offerPairing().then(setOffer))}
        >
          {texts.pair}
        </Button>
      </TopBar>
      <div className="scroller">
        <div className="column">
          {offering.error && <Failure error={offering.error} />}
          {offer && <Offer offer={offer} />}
          {computers.length === 0 && <Empty icon="computer" title={texts.empty} hint={texts.emptyHint} />}
          {computers
            .toSorted((one, other) => Number(one.revoked) - Number(other.revoked))
            .map((computer) => (
              <ComputerPanel key={computer.id} computer={computer} />
            ))}
        </div>
      </div>
    </>
  );
}

function Offer({ offer: { locator, expires_at, is_local_only } }: { offer: Schemas["PairingOffer"] }) {
  const texts = useTexts().computers;
  // `king-ai up` has this machine's usual home, and a home has one daemon.
  const isHomeTaken = useTeam().computers.some(({ is_built_in, online }) => is_built_in && online);
  const home = is_local_only && isHomeTaken ? "KING_AI_CONFIG_DIR=~/.king-ai-2 " : "";
  const timeLeft = Date.parse(expires_at) - useNow(SECOND);
  return (
    <Panel title={texts.pair}>
      <div className="stack padded">
        {is_local_only && (
          <Notice tone="warn" icon="warning">
            <p>
              <Prose text={texts.localOnly} />
            </p>
          </Notice>
        )}
        <p>{is_local_only ? texts.pairHintLocal : texts.pairHint}</p>
        <CommandToCopy command={`${home}king-ai agent computer --pair '${locator.replaceAll("'", "%27")}'`} />
        <p className="muted">
          {timeLeft > 0 ? texts.codeLasts(minutesAndSeconds(timeLeft)) : texts.codeExpired}
        </p>
      </div>
    </Panel>
  );
}

function ComputerPanel({ computer }: { computer: Computer }) {
  const { id, status, online, revoked, since, is_built_in } = computer;
  const { computers: texts, save } = useTexts();
  const [isRenaming, setRenaming] = useState(false);
  const revoking = useAction();
  const [isAsking, setAsking] = useState(false);
  const name = spelledOut(computer.name);
  const state = revoked ? "revoked" : online ? "online" : "offline";
  return (
    <section className="panel computer" aria-label={name}>
      <header>
        <div className="toolbar">
          <Icon name="computer" />
          <h2>{name}</h2>
          <Badge tone={state === "online" ? "good" : "neutral"}>{texts.states[state]}</Badge>
          {is_built_in && <Badge tone="info">{texts.builtIn}</Badge>}
          <span className="meta">
            {status.host_name !== computer.name && <Literal text={status.host_name} />}
            <Ago time={since} />
            {status.version && <Literal text={`king-ai ${status.version}`} />}
          </span>
        </div>
        <div className="toolbar">
          <Button kind="quiet" onClick={() => setRenaming(true)}>
            {texts.rename}
          </Button>
          {!revoked && !(is_built_in && online) && (
            <Button kind="quiet" onClick={() => setAsking(true)}>
              {texts.revoke}
            </Button>
          )}
          {revoked && (
            <DeleteButton
              label={texts.remove}
              question={texts.removeTitle(name)}
              onDelete={() => api.removeComputer(id)}
            >
              <p>{texts.removeHint}</p>
            </DeleteButton>
          )}
        </div>
      </header>
      {revoking.error && <Failure error={revoking.error} />}
      {!revoked &&
        (status.version ? <Status status={status} /> : <p className="padded muted">{texts.starting}</p>)}
      {isRenaming && (
        <FormDialog
          title={texts.rename}
          action={save}
          onSubmit={(values) => api.renameComputer({ computer: id, name: valueIn(values, "name") ?? "" })}
          onClose={() => setRenaming(false)}
        >
          <Field label={texts.name}>
            <input name="name" required defaultValue={computer.name} />
          </Field>
        </FormDialog>
      )}
      {isAsking && (
        <Confirm
          title={texts.revokeTitle(name)}
          action={texts.revoke}
          onConfirm={() => revoking.run(() => api.revoke(id))}
          onClose={() => setAsking(false)}
        >
          <p>{texts.revokeHint}</p>
        </Confirm>
      )}
    </section>
  );
}

function Status({ status }: { status: Computer["status"] }) {
  const { computers: texts, failure } = useTexts();
  return (
    <>
      {status.engines.length > 0 && !status.default_engine && (
        <Notice tone="warn" icon="warning">
          <p>
            <strong>{texts.noEngine}</strong> {texts.installOne}
          </p>
        </Notice>
      )}
      {status.warnings.map((warning) => (
        <Notice key={warning} tone="warn" icon="warning">
          <p>
            <Sentence text={warning} zh={status.zh} />
          </p>
        </Notice>
      ))}
      <dl className="rows">
        {status.engines.map(({ engine, installed, version, advice }) => (
          <div key={engine}>
            <dt>{ENGINE_NAMES[engine]}</dt>
            <dd>
              <div className="toolbar">
                {!installed && <Badge>{texts.notInstalled}</Badge>}
                {installed && (
                  <Badge tone={advice ? "warn" : "good"}>
                    {advice ? failure.categories[advice.category] : texts.installed}
                  </Badge>
                )}
                {engine === status.default_engine && <Badge tone="info">{texts.isDefault}</Badge>}
                <span className="muted">
                  <Literal text={version ?? ""} />
                </span>
              </div>
              <Actions actions={advice?.actions ?? []} zh={advice?.zh} />
            </dd>
          </div>
        ))}
        <div>
          <dt>{texts.workspaces}</dt>
          <dd>
            {status.workspaces.map(({ path, is_repository }) => (
              <span key={path} className="with-icon mono">
                <Icon name={is_repository ? "branch" : "folder"} />
                <Literal text={path} />
              </span>
            ))}
          </dd>
        </div>
      </dl>
    </>
  );
}

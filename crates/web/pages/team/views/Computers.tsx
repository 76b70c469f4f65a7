import { useState } from "react";
import { Confirm } from "../../shared/Confirm";
import { Button, CommandToCopy } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal, Sentence, spelledOut } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { Badge, Empty, Failure, Notice, Panel } from "../../shared/surfaces";
import { Ago, minutesAndSeconds, SECOND, useNow } from "../../shared/time";
import { api, type Computer, type Schemas } from "../api";
import { Actions } from "../parts/Advice";
import { TopBar } from "../parts/controls";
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

function Offer({ offer: { locator, expires_at } }: { offer: Schemas["PairingOffer"] }) {
  const texts = useTexts().computers;
  const timeLeft = Date.parse(expires_at) - useNow(SECOND);
  return (
    <Panel title={texts.pair}>
      <div className="stack padded">
        <p>{texts.pairHint}</p>
        <CommandToCopy command={`king-ai agent computer --pair '${locator.replaceAll("'", "%27")}'`} />
        <p className="muted">
          {timeLeft > 0 ? texts.codeLasts(minutesAndSeconds(timeLeft)) : texts.codeExpired}
        </p>
      </div>
    </Panel>
  );
}

function ComputerPanel({ computer: { id, status, online, revoked, since } }: { computer: Computer }) {
  const texts = useTexts().computers;
  const revoking = useAction();
  const [isAsking, setAsking] = useState(false);
  const name = spelledOut(status.host_name);
  const state = revoked ? "revoked" : online ? "online" : "offline";
  return (
    <section className="panel computer" aria-label={name}>
      <header>
        <div className="toolbar">
          <Icon name="computer" />
          <h2>{name}</h2>
          <Badge tone={state === "online" ? "good" : "neutral"}>{texts.states[state]}</Badge>
          <span className="meta">
            <Ago time={since} />
            {status.version && <Literal text={`king-ai ${status.version}`} />}
          </span>
        </div>
        {!revoked && (
          <Button kind="quiet" onClick={() => setAsking(true)}>
            {texts.revoke}
          </Button>
        )}
      </header>
      {revoking.error && <Failure error={revoking.error} />}
      {!revoked && <Status status={status} />}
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
      {!status.default_engine && (
        <Notice tone="warn" icon="warning">
          <p>
            <strong>{texts.noEngine}</strong> {texts.installOne}
          </p>
        </Notice>
      )}
      {status.warnings.map((warning) => (
        <Notice key={warning} tone="warn" icon="warning">
          <p>
            <Sentence text={warning} />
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
              <Actions actions={advice?.actions ?? []} />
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

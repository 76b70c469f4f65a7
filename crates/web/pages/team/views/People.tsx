import { useState } from "react";
import { Confirm } from "../../shared/Confirm";
import { Button, CommandToCopy } from "../../shared/controls";
import { bodyOf, token } from "../../shared/http";
import { Prose, spelledOut } from "../../shared/Literal";
import { UNCHANGING, useAction, useResource } from "../../shared/resource";
import { Badge, Failure, Loaded, Panel } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import { POST, type Schemas } from "../api";
import { Field, FormDialog, TopBar, valueIn } from "../parts/controls";
import { useTeam } from "../state/team";
import { Words } from "../text/Words";
import { usePeopleTexts } from "../texts/people";
import "../styles/people.css";

type Member = Schemas["Member"];
type Invitation = Schemas["Invitation"];
type Step = "renew" | "revoke" | "logOut";

const LOOPBACK = /^http:\/\/(127\.[\d.]+|localhost|\[::1\])[:/]/;

const calls = {
  list: async () => (await bodyOf(POST("/api/people/list", { body: {} }))).people,
  invite: (name: string) => bodyOf(POST("/api/people/invite", { body: { name } })),
  renew: (name: string) => bodyOf(POST("/api/people/renew", { body: { name } })),
  revoke: (name: string) => POST("/api/people/revoke", { body: { name } }),
};

export function People() {
  const [texts, { person }] = [usePeopleTexts(), useTeam()];
  const people = useResource("people", calls.list, UNCHANGING);
  const [isInviting, setInviting] = useState(false);
  const [invitation, setInvitation] = useState<Invitation>();
  const isOwner = !!people.data?.some(({ name, standing }) => name === person && standing === "owner");

  function show(made: Invitation) {
    setInvitation(made);
    people.reload();
  }

  function forget(name: string) {
    setInvitation((shown) => (shown?.name === name ? undefined : shown));
    people.reload();
  }

  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
        {isOwner && (
          <Button icon="plus" onClick={() => setInviting(true)}>
            {texts.invite}
          </Button>
        )}
      </TopBar>
      <div className="scroller">
        <div className="column">
          {invitation && (
            <LoginLink
              key={invitation.link}
              invitation={invitation}
              onDone={() => setInvitation(undefined)}
            />
          )}
          <Loaded from={people}>
            {(members) => (
              <>
                <ul className="panel rows people" aria-label={texts.title}>
                  {members.map((member) => (
                    <Row
                      key={member.name}
                      member={member}
                      canManage={isOwner}
                      onRenewed={show}
                      onRevoked={forget}
                    />
                  ))}
                </ul>
                <p className="muted">
                  {texts.hint} {!isOwner && texts.onlyOwner}
                </p>
              </>
            )}
          </Loaded>
        </div>
      </div>
      {isInviting && (
        <FormDialog
          title={texts.inviteTitle}
          action={texts.makeLink}
          onSubmit={(values) => calls.invite(valueIn(values, "name") ?? "").then(show)}
          onClose={() => setInviting(false)}
        >
          <Field label={texts.name} hint={texts.nameHint}>
            <input name="name" required autoComplete="off" maxLength={100} />
          </Field>
        </FormDialog>
      )}
    </>
  );
}

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

function LoginLink({ invitation: { name, link }, onDone }: { invitation: Invitation; onDone: () => void }) {
  const texts = usePeopleTexts();
  const done = (
    <Button kind="quiet" onClick={onDone}>
      {texts.done}
    </Button>
  );
  return (
    <Panel title={texts.linkFor(spelledOut(name))} action={done}>
      <div className="stack padded" ref={reveal}>
        <CommandToCopy command={link} />
        <p className="muted">{texts.linkHint}</p>
        {LOOPBACK.test(link) && (
          <p className="muted">
            <Prose text={texts.linkIsLocal} />
          </p>
        )}
      </div>
    </Panel>
  );
}

interface RowProps {
  member: Member;
  canManage: boolean;
  onRenewed: (invitation: Invitation) => void;
  onRevoked: (name: string) => void;
}

function Row({ member: { name, standing, since }, canManage, onRenewed, onRevoked }: RowProps) {
  const [texts, { person }, acting] = [usePeopleTexts(), useTeam(), useAction()];
  const [asked, setAsked] = useState<Step>();
  const steps: Record<Step, { isOffered: boolean; title: string; take: () => Promise<unknown> }> = {
    renew: {
      isOffered: canManage && standing !== "owner",
      title: texts.renewTitle(spelledOut(name)),
      take: () => calls.renew(name).then(onRenewed),
    },
    revoke: {
      isOffered: canManage && standing === "member",
      title: texts.revokeTitle(spelledOut(name)),
      take: () => calls.revoke(name).then(() => onRevoked(name)),
    },
    logOut: { isOffered: name === person, title: texts.logOutTitle, take: async () => token.set("") },
  };
  return (
    <li data-standing={standing}>
      <div className="toolbar">
        <strong>
          <Words text={name} />
        </strong>
        {name === person && <Badge tone="info">{texts.you}</Badge>}
        <Badge>{texts.standings[standing]}</Badge>
        <span className="meta">{since && <Ago time={since} />}</span>
      </div>
      <div className="toolbar">
        {(Object.keys(steps) as Step[])
          .filter((step) => steps[step].isOffered)
          .map((step) => (
            <Button key={step} kind="quiet" busy={acting.isBusy} onClick={() => setAsked(step)}>
              {texts[step]}
            </Button>
          ))}
      </div>
      {acting.error && <Failure error={acting.error} />}
      {asked && (
        <Confirm
          title={steps[asked].title}
          action={texts[asked]}
          onConfirm={() => acting.run(steps[asked].take)}
          onClose={() => setAsked(undefined)}
        >
          <p>{texts[`${asked}Hint`]}</p>
        </Confirm>
      )}
    </li>
  );
}

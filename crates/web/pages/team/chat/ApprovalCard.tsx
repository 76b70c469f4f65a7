import { type ReactNode, useState } from "react";
import { AlwaysDialog, CallCard } from "../../shared/CallCard";
import { Button } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { translated } from "../../shared/i18n";
import { Literal } from "../../shared/Literal";
import { Reversibility } from "../../shared/Restore";
import { useAction } from "../../shared/resource";
import { useSettled } from "../../shared/steady";
import { Badge, Failure, Notice } from "../../shared/surfaces";
import { minutesAndSeconds, SECOND, useNow, useTimeFormat } from "../../shared/time";
import { api, type Card, type Schemas } from "../api";
import { isOpen, useTeam } from "../state/team";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useSettledText } from "../texts/people";
import { Reason } from "./Reason";

export function ApprovalCard({ card }: { card: Card }) {
  const texts = useTexts().approval;
  const { ask, settled } = card;
  if (isOpen(card, Date.now())) return <OpenCard card={card} />;
  return (
    <p className="answered">
      {settled ? <Settled settled={settled} /> : <Badge>{texts.expired}</Badge>}
      <code className="clipped">
        <Literal text={ask.input} />
      </code>
      {settled?.reason && (
        <q className="clipped muted">
          <Words text={settled.reason} />
        </q>
      )}
    </p>
  );
}

/** Who answered a card, how and when. */
export function Settled({ settled }: { settled: Schemas["Settlement"] }) {
  const [textOf, format, { person }] = [useSettledText(), useTimeFormat(), useTeam()];
  const ownName = settled.by === person ? ` (${person})` : "";
  return (
    <Badge tone={settled.decision === "refuse" ? "bad" : "good"}>
      <span title={format(settled.at, "full")}>
        <Words text={textOf(settled) + ownName} />
      </span>
    </Badge>
  );
}

interface Choice {
  label: string;
  send: (note: string | undefined) => Promise<unknown>;
  /** A dialog in which the person must first agree. */
  confirm?: (actions: { onConfirm: () => void; onClose: () => void }) => ReactNode;
}

/** A card's buttons, of which the first stands out, and a note that goes with the answer. */
export function Answering({ choices, noteLabel }: { choices: Choice[]; noteLabel: string }) {
  const answering = useAction();
  const [note, setNote] = useState("");
  const { element, isSettled, isMeant } = useSettled();
  const [confirming, setConfirming] = useState<Choice>();
  const answer = ({ send }: Choice) => answering.run(() => send(note.trim() || undefined));
  return (
    <>
      {confirming?.confirm?.({
        onConfirm: () => answer(confirming),
        onClose: () => setConfirming(undefined),
      })}
      {answering.error && <Failure error={answering.error} />}
      <div className="toolbar" ref={element}>
        {choices.map((choice, place) => (
          <Button
            key={choice.label}
            kind={place === 0 ? "primary" : "plain"}
            busy={answering.isBusy || !isSettled}
            onClick={(click) => isMeant(click) && (choice.confirm ? setConfirming : answer)(choice)}
          >
            {choice.label}
          </Button>
        ))}
        <input
          aria-label={noteLabel}
          placeholder={noteLabel}
          maxLength={500}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
      </div>
    </>
  );
}

function OpenCard({ card: { id, ask } }: { card: Card }) {
  const texts = useTexts().approval;
  const timeLeft = Date.parse(ask.held_until ?? "") - useNow(SECOND);
  const choices = (["approve", "always_allow", "refuse"] as const)
    .filter((decision) => decision !== "always_allow" || ask.can_always_allow)
    .map(
      (decision): Choice => ({
        label: texts.decide[decision],
        send: (reason) => api.settle({ card: id, decision, reason }),
        confirm:
          decision === "always_allow"
            ? (actions) => (
                <AlwaysDialog preview={ask.preview} covers={[translated(ask.reason, ask.zh)]} {...actions} />
              )
            : undefined,
      }),
    );

  return (
    <section className="approval warn" aria-label={texts.title}>
      <header>
        <strong className="with-icon">
          <Icon name="shield" />
          {texts.title}
        </strong>
        <span className="muted">
          {timeLeft > 0 ? texts.waits(minutesAndSeconds(timeLeft)) : texts.notHeld}
        </span>
      </header>
      <CallCard
        command={ask.input}
        preview={ask.preview}
        loadWhole={() => api.losses(id)}
        fallback={
          <>
            <p>
              <Reason reason={translated(ask.reason, ask.zh)} input={ask.input} />
            </p>
            <Reversibility reversible={ask.reversible} />
          </>
        }
      />
      <p className="meta">
        <Literal text={ask.tool} />
        <span className="with-icon">
          <Icon name="folder" />
          <Literal text={ask.directory} />
        </span>
        <Literal text={ask.rules.join(", ")} />
      </p>
      <Answering choices={choices} noteLabel={texts.reason} />
    </section>
  );
}

/** Shown where several cards have piled up in one conversation. */
export function RefuseAll({ conversation }: { conversation: string }) {
  const [texts, refusing] = [useTexts().approval, useAction()];
  const cards = useTeam().open_cards.filter(
    (card) => card.conversation === conversation && isOpen(card, Date.now()),
  );
  if (cards.length < 2) return null;
  const refuse = () => Promise.all(cards.map(({ id }) => api.settle({ card: id, decision: "refuse" })));
  return (
    <>
      <Notice tone="warn" icon="shield">
        <p>{texts.waiting(cards.length)}</p>
        <Button busy={refusing.isBusy} onClick={() => refusing.run(refuse)}>
          {texts.refuseAll}
        </Button>
      </Notice>
      {refusing.error && <Failure error={refusing.error} />}
    </>
  );
}

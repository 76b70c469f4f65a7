import type { ReactNode } from "react";
import { Button } from "../../shared/controls";
import { Icon, type IconName } from "../../shared/Icon";
import { Sentence } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { Failure, Notice } from "../../shared/surfaces";
import { useSharedTexts } from "../../shared/texts";
import { useTimeFormat } from "../../shared/time";
import { api, type Message, type Schemas } from "../api";
import { COACH } from "../coach/identity";
import { Lesson } from "../coach/Lesson";
import { Advice } from "../parts/Advice";
import { Avatar } from "../parts/agents";
import { CopyButton, DeleteButton } from "../parts/controls";
import { restoreDraft } from "../state/drafts";
import { takeBack, type Unsent } from "../state/outbox";
import { useAgentName, useTeam } from "../state/team";
import { CodeBlock } from "../text/Code";
import { Markdown } from "../text/Markdown";
import { compact } from "../text/units";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useHostTexts } from "../texts/host";
import { useJobTexts } from "../texts/jobs";
import { useReviewTexts } from "../texts/review";
import { useUndoTexts } from "../texts/undo";
import { Attachments } from "./Attachments";

function Time({ at }: { at: string }) {
  const format = useTimeFormat();
  return (
    <time className="muted" dateTime={at} title={format(at, "full")}>
      {format(at, "minute")}
    </time>
  );
}

interface FromAgentProps {
  agent: string;
  /** For one that has since been removed. */
  formerName?: string;
  at: string;
  /** Whether the entry above is from the same turn, and so has already said whose this is. */
  continues: boolean;
  children: ReactNode;
}

export function FromAgent({ agent, formerName, at, continues, children }: FromAgentProps) {
  const name = useTeam().agents.find(({ id }) => id === agent)?.name ?? formerName ?? agent;
  return (
    <div className="from-agent" data-continues={continues}>
      {!continues && (
        <header>
          <Avatar id={agent} />
          <strong className="clipped">
            <Words text={name} />
          </strong>
          <Time at={at} />
        </header>
      )}
      {children}
    </div>
  );
}

interface MessageProps {
  message: Message;
  continues: boolean;
  canRetry: boolean;
}

export function MessageView({ message, continues, canRetry }: MessageProps) {
  const texts = useTexts().messages;
  const { author, at, text, attachments, data, conversation, withheld } = message;
  if (withheld?.type === "deleted") {
    return (
      <p className="from-system">
        <Icon name="trash" />
        <Words text={texts.deletedBy(withheld.by)} />
      </p>
    );
  }
  if (author.type === "person") {
    return (
      <div className="from-person" data-withheld={!!withheld}>
        <Attachments attachments={attachments} />
        {text && <Typed text={text} />}
        <Remarks message={message} />
        <span className="meta">
          <DeleteMessage message={message} />
          <Words text={author.name} />
          <Time at={at} />
        </span>
      </div>
    );
  }
  if (author.type === "agent") {
    const isLesson = author.id === COACH;
    return (
      <FromAgent agent={author.id} formerName={author.name} at={at} continues={continues}>
        {isLesson ? <Lesson text={text} data={data} /> : <Markdown text={text} />}
        {!isLesson && data != null && <CodeBlock code={JSON.stringify(data, null, 2)} language="json" />}
        <Attachments attachments={attachments} />
        <Remarks message={message} />
        <div className="message-actions">
          {!isLesson && <CopyButton text={text} />}
          <DeleteMessage message={message} />
        </div>
      </FromAgent>
    );
  }
  if (author.notice.type !== "failed") return <SystemLine notice={author.notice} message={message} />;
  const { agent, failure } = author.notice;
  return (
    <FromAgent agent={agent} at={at} continues={continues}>
      <Advice failure={failure}>
        {canRetry && <RetryButton conversation={conversation} agent={agent} />}
      </Advice>
    </FromAgent>
  );
}

/** A person's text, exactly as it was typed. It is full of paths and code, which Markdown would garble. */
function Typed({ text }: { text: string }) {
  return (
    <p className="typed">
      <Words text={text} />
    </p>
  );
}

/** What agents did not get of a message. */
function Remarks({ message }: { message: Message }) {
  const texts = useTexts();
  const { author, conversation, attachments, withheld } = message;
  const kinds = [...new Set([message, ...attachments].flatMap(({ masked }) => masked ?? []))];
  return (
    <>
      {kinds.length > 0 && (
        <p className="remark">
          <Icon name="lock" />
          <span>
            {texts.messages[author.type === "person" ? "masked" : "maskedInReply"](texts.names(kinds))}
          </span>
        </p>
      )}
      {withheld && withheld.type !== "deleted" && (
        <p className="remark">
          <Icon name={withheld.type === "guard" ? "shield" : "stop"} />
          <span>{texts.messages.withheld[withheld.type]}</span>
          {author.type === "person" && (
            <Button kind="quiet" onClick={() => restoreDraft(conversation, message)}>
              {texts.messages.sendAgain}
            </Button>
          )}
        </p>
      )}
    </>
  );
}

function DeleteMessage({ message }: { message: Message }) {
  const texts = useTexts().messages;
  return (
    <DeleteButton
      isIconOnly
      label={texts.delete}
      question={texts.deleteTitle}
      onDelete={() => api.deleteMessage(message.id)}
    >
      <p>{texts.deleteHint}</p>
    </DeleteButton>
  );
}

function RetryButton(retry: Schemas["Retry"]) {
  const [texts, retrying] = [useSharedTexts(), useAction()];
  return (
    <>
      {retrying.error && <Failure error={retrying.error} />}
      <Button busy={retrying.isBusy} onClick={() => retrying.run(() => api.retry(retry))}>
        {texts.retry}
      </Button>
    </>
  );
}

/** Notices that hold someone's own words, which may have to be deleted like a message. */
const QUOTING: Schemas["Notice"]["type"][] = ["agenda", "run_requested", "card_note"];

interface SystemLineProps {
  notice: Exclude<Schemas["Notice"], { type: "failed" }>;
  message: Message;
}

function SystemLine({ notice, message }: SystemLineProps) {
  const { text } = message;
  const [{ notices, tasks }, nameOf] = [useTexts(), useAgentName()];
  const [host, { undone }] = [useHostTexts().notices, useUndoTexts()];
  const [review, jobs] = [useReviewTexts().notices, useJobTexts()];
  function wording(): [IconName, string] {
    switch (notice.type) {
      case "paused":
        return ["pause", notices.paused(notice.after)];
      case "budget_low":
        return [
          "warning",
          notices.budgetLow(nameOf(notice.agent), compact(notice.spent), compact(notice.budget)),
        ];
      case "task":
        return [
          notice.state === "done" ? "check" : "result",
          notices.task(notice.task, notice.title, tasks.states[notice.state]),
        ];
      case "task_deleted":
        return ["trash", notices.taskDeleted(notice.task, notice.title, notice.by)];
      case "card_note":
        return ["message", notices.cardNote(notice.by, notice.note)];
      case "revoked":
        return ["lock", notices.revoked(notice.person)];
      case "approved":
        return ["shield", `${notices.approved} (${notice.by})`];
      case "decided":
        return ["shield", host.decided(notice.by, notice.approved)];
      case "run_requested":
        return ["clock", host.runRequested(notice.request, notice.by, text)];
      case "agenda":
        return ["clock", notices.agenda(nameOf(notice.agent), text)];
      case "unanswered":
        return ["message", notices.unanswered(notice.reason)];
      case "check_failed":
        return ["warning", (notice.is_final ? jobs.checkFailedForGood : jobs.checkFailed)(notice.command)];
      case "deleted":
        return ["trash", ""];
      case "undone":
        return ["undo", undone(notice.by, nameOf(notice.agent))];
      case "published":
        return ["up", review.published(notice.by, notice.url)];
      case "discarded":
        return ["trash", review.discarded(notice.by)];
      case "restored":
        return ["undo", review.restored(notice.by)];
      case "merged":
        return ["branch", `${notices.merged(notice.target, notice.commit.slice(0, 7))} (${notice.by})`];
    }
  }
  const [icon, words] = wording();
  return (
    <p className="from-system">
      <Icon name={icon} />
      <Words text={words} />
      {QUOTING.includes(notice.type) && <DeleteMessage message={message} />}
    </p>
  );
}

export function UnsentView({ unsent }: { unsent: Unsent }) {
  const texts = useTexts().chat;
  return (
    <div className="from-person unsent">
      <Attachments attachments={unsent.attachments} />
      {unsent.text && <Typed text={unsent.text} />}
      {unsent.refusal ? (
        <Notice tone="bad" icon="warning">
          <p>
            <Sentence text={unsent.refusal} />
          </p>
          <Button onClick={() => takeBack(unsent)}>{texts.edit}</Button>
        </Notice>
      ) : (
        <small className="muted">{texts.sending}</small>
      )}
    </div>
  );
}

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
import { CopyButton } from "../parts/controls";
import { takeBack, type Unsent } from "../state/outbox";
import { useAgentName } from "../state/team";
import { CodeBlock } from "../text/Code";
import { Markdown } from "../text/Markdown";
import { compact } from "../text/units";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useHostTexts } from "../texts/host";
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
  at: string;
  /** Whether the entry above is from the same turn, and so has already said whose this is. */
  continues: boolean;
  children: ReactNode;
}

export function FromAgent({ agent, at, continues, children }: FromAgentProps) {
  const nameOf = useAgentName();
  return (
    <div className="from-agent" data-continues={continues}>
      {!continues && (
        <header>
          <Avatar id={agent} />
          <strong className="clipped">
            <Words text={nameOf(agent)} />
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
  const { author, at, text, attachments, data, conversation } = message;
  if (author.type === "person") {
    return (
      <div className="from-person">
        <Attachments attachments={attachments} />
        {text && <Markdown text={text} />}
        <span className="meta">
          <Words text={author.name} />
          <Time at={at} />
        </span>
      </div>
    );
  }
  if (author.type === "agent" && author.id === COACH) {
    return (
      <FromAgent agent={author.id} at={at} continues={continues}>
        <Lesson text={text} data={data} />
        <Attachments attachments={attachments} />
      </FromAgent>
    );
  }
  if (author.type === "agent") {
    return (
      <FromAgent agent={author.id} at={at} continues={continues}>
        <Markdown text={text} />
        {data != null && <CodeBlock code={JSON.stringify(data, null, 2)} language="json" />}
        <Attachments attachments={attachments} />
        <CopyButton text={text} />
      </FromAgent>
    );
  }
  if (author.notice.type !== "failed") return <SystemLine notice={author.notice} text={text} />;
  const { agent, failure } = author.notice;
  return (
    <FromAgent agent={agent} at={at} continues={continues}>
      <Advice failure={failure}>
        {canRetry && <RetryButton conversation={conversation} agent={agent} />}
      </Advice>
    </FromAgent>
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

function SystemLine({
  notice,
  text,
}: {
  notice: Exclude<Schemas["Notice"], { type: "failed" }>;
  text: string;
}) {
  const [{ notices, tasks }, nameOf] = [useTexts(), useAgentName()];
  const host = useHostTexts().notices;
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
      case "merged":
        return ["branch", `${notices.merged(notice.target, notice.commit.slice(0, 7))} (${notice.by})`];
    }
  }
  const [icon, words] = wording();
  return (
    <p className="from-system">
      <Icon name={icon} />
      <Words text={words} />
    </p>
  );
}

export function UnsentView({ unsent }: { unsent: Unsent }) {
  const texts = useTexts().chat;
  return (
    <div className="from-person unsent">
      <Attachments attachments={unsent.attachments} />
      {unsent.text && <Markdown text={unsent.text} />}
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

import { type MouseEvent, useId, useRef, useState } from "react";
import { AlwaysDialog, CallCard } from "../../shared/CallCard";
import { Button } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Block, Literal } from "../../shared/Literal";
import { Reversibility } from "../../shared/Restore";
import { useAction } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { useSettled } from "../../shared/steady";
import { Failure } from "../../shared/surfaces";
import { Ago, minutesAndSeconds, SECOND, useNow, useTimeFormat } from "../../shared/time";
import { type Approval, api, type Resolution } from "../api";
import { refreshAll } from "../live";
import { useTexts } from "../texts";
import type { Texts } from "../texts/en";
import { Effects, isObjection } from "./Effects";
import { CliName, Directory } from "./labels";

type Ending = keyof Texts["approvals"]["endings"];

export function ApprovalCard({ approval, isGone }: { approval: Approval; isGone: boolean }) {
  const { approvals: texts, events } = useTexts();
  const [commandId, card] = [useId(), useRef<HTMLElement>(null)];
  const { element: buttons, isSettled, isMeant } = useSettled();
  const answering = useAction();
  const [answered, setAnswered] = useState<Ending>();
  const [isConfirming, setConfirming] = useState(false);
  const tool = approval.tool_name === "bash" ? null : approval.tool_name;
  const kind = approval.event_type === "pre_prompt" ? events.UserPromptSubmit : tool;
  const isPrompt = approval.event_type === "pre_prompt";
  const afterRefusal = approval.supervised ? "woken" : isPrompt ? "resend" : "retry";
  const objections = approval.effects.filter(isObjection);
  const ending = answered ?? (isGone && !answering.isBusy ? "gone" : undefined);

  const answer = (decision: Resolution) =>
    answering.run(async () => {
      const { held } = await api.resolve(approval.approval_id, decision).finally(refreshAll);
      setAnswered(decision === "deny" ? "refused" : held ? "ran" : afterRefusal);
      // Not the next card's button, where a second key press would answer a call unread.
      card.current?.focus({ preventScroll: true });
    });
  const button = (action: () => void) => ({
    busy: !isSettled || answering.isBusy,
    onClick: (click: MouseEvent) => isMeant(click) && action(),
  });

  return (
    <article
      ref={card}
      tabIndex={-1}
      aria-labelledby={commandId}
      className="approval"
      data-held={!!approval.held_until}
      data-ending={ending}
    >
      <header className="meta">
        <a href={linkTo("sessions", { id: approval.session_id })}>
          <CliName framework={approval.source_framework} />
        </a>
        <Directory path={approval.directory} />
        {kind && <Literal text={kind} />}
        <span className="deadline">
          {approval.held_until && !ending ? (
            <Countdown until={approval.held_until} />
          ) : (
            <Ago time={approval.requested_at} />
          )}
        </span>
      </header>
      <CallCard
        command={approval.command ?? approval.tool_name ?? ""}
        commandId={commandId}
        preview={approval.preview}
        loadWhole={() => api.wholePreview(approval.approval_id)}
        fallback={
          <>
            <Effects effects={objections} reason={approval.reason} />
            <Reversibility reversible={approval.reversible} />
          </>
        }
      >
        {tool && approval.tool_input && (
          <details open={!approval.command}>
            <summary className="muted">{texts.arguments}</summary>
            <Block text={JSON.stringify(approval.tool_input, null, 2)} />
          </details>
        )}
      </CallCard>
      <footer ref={buttons}>
        <div className="toolbar">
          <Button kind="primary" icon="check" {...button(() => answer("allow-once"))}>
            {approval.held_until || isPrompt ? texts.approve : texts.approveRetry}
          </Button>
          <Button icon="cross" {...button(() => answer("deny"))}>
            {texts.refuse}
          </Button>
          {approval.always_allow.length > 0 && (
            <Button kind="quiet" {...button(() => setConfirming(true))}>
              {texts.always}
            </Button>
          )}
          <Terms approval={approval} />
        </div>
        <p role="status">{ending && texts.endings[ending]}</p>
      </footer>
      {answering.error && <Failure error={answering.error} />}
      {isConfirming && (
        <AlwaysDialog
          preview={approval.preview}
          covers={approval.always_allow.map(({ covers }) => covers ?? "")}
          onConfirm={() => answer("allow-always")}
          onClose={() => setConfirming(false)}
        />
      )}
    </article>
  );
}

function Countdown({ until }: { until: string }) {
  const left = Date.parse(until) - useNow(SECOND / 2);
  return (
    <span className="badge warn with-icon" role="timer">
      <Icon name="clock" />
      {useTexts().approvals.left(minutesAndSeconds(left))}
    </span>
  );
}

function Terms({ approval }: { approval: Approval }) {
  const [texts, format] = [useTexts().approvals, useTimeFormat()];
  return (
    <span className="terms meta">
      {!approval.held_until && <span>{texts.retry(format(approval.expires_at, "dayAndMinute"))}</span>}
      <span>
        {texts.code} <code>{approval.approval_id}</code>
      </span>
    </span>
  );
}

import { memo, useState } from "react";
import { Icon } from "../../shared/Icon";
import { translated } from "../../shared/i18n";
import { Literal, Sentence } from "../../shared/Literal";
import { Badge, Notice, type Tone } from "../../shared/surfaces";
import { SECOND, useNow } from "../../shared/time";
import type { Card, Run, Schemas } from "../api";
import { type ToolStep, useTranscript, type WordsStep } from "../state/transcript";
import { Markdown } from "../text/Markdown";
import { compact, duration } from "../text/units";
import { ENGINE_NAMES, useTexts } from "../texts";
import { useJobTexts } from "../texts/jobs";
import { ApprovalCard } from "./ApprovalCard";
import { Reason } from "./Reason";
import { Skills } from "./Skills";
import { UndoTurn } from "./UndoTurn";

const VERDICT_TONES: Record<Schemas["Verdict"], Tone> = {
  allowed: "neutral",
  approved: "good",
  refused: "bad",
  denied: "bad",
};

export function isLive({ state }: Run): boolean {
  return state === "running" || state === "stopping";
}

export function RunCard({ run, cards }: { run: Run; cards: Card[] }) {
  const [texts, jobs] = [useTexts().run, useJobTexts()];
  const [isOpen, setOpen] = useState(isLive(run) || run.refusals > 0 || run.state === "stopped");
  const { steps, skills, reply } = useTranscript(run.id, isOpen || isLive(run));
  const { input_tokens, cached_tokens, output_tokens } = run.usage;
  const retried = run.attempts.filter(({ status }) => status === "failed_retrying");
  // After a pause, the next attempt is a run of its own.
  const attempts = run.state === "failed" ? run.attempts.length : retried.length + 1;
  const isCheck = run.cause === "check";
  return (
    <>
      <details className="run" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          {isLive(run) ? <span className="spinner" /> : <Icon name="chevron" />}
          <b>{isCheck ? jobs.check : texts.states[run.state]}</b>
          {!isCheck && run.tool_calls > 0 && <span>{texts.calls(run.tool_calls)}</span>}
          {run.ended_at ? (
            <span>{duration(Date.parse(run.ended_at) - Date.parse(run.started_at))}</span>
          ) : (
            <Elapsed since={run.started_at} />
          )}
          {input_tokens + output_tokens > 0 && (
            <span>{texts.tokens(compact(input_tokens + output_tokens))}</span>
          )}
          {run.refusals > 0 && <Badge tone="bad">{texts.refusals(run.refusals)}</Badge>}
          {attempts > 1 && <Badge tone="warn">{texts.attempts(attempts)}</Badge>}
        </summary>
        {isOpen && (
          <div className="steps">
            {skills && <Skills snapshot={skills} />}
            {retried.map(({ attempt, failure }) => (
              <div key={attempt} className="step said">
                <p>
                  <Badge tone="warn">{texts.attemptFailed(attempt)}</Badge>{" "}
                  <Sentence text={failure.summary} zh={failure.zh} />
                </p>
                {failure.detail && (
                  <pre className="block muted">
                    <Literal text={translated(failure.detail, failure.zh)} />
                  </pre>
                )}
              </div>
            ))}
            {steps.map((step) =>
              step.type === "tool_call" ? (
                <ToolCall key={step.number} step={step} isLive={isLive(run)} />
              ) : (
                <Said key={step.number} step={step} />
              ),
            )}
            {!isLive(run) && !isCheck && run.tool_calls > 0 && <UndoTurn run={run} />}
            <p className="meta">
              {run.engine && <span>{ENGINE_NAMES[run.engine]}</span>}
              {run.model && <Literal text={run.model} />}
              {input_tokens + output_tokens > 0 && (
                <span>
                  {texts.usage(compact(input_tokens), compact(cached_tokens), compact(output_tokens))}
                </span>
              )}
            </p>
          </div>
        )}
      </details>
      {run.warnings.map((warning) => (
        <Notice key={warning} tone="warn" icon="warning">
          <p>
            <Sentence text={warning} zh={run.zh} />
          </p>
        </Notice>
      ))}
      {cards.map((card) => (
        <ApprovalCard key={card.id} card={card} />
      ))}
      {reply && run.state !== "completed" && (
        <div className="reply" aria-busy={isLive(run)}>
          <Markdown text={reply} />
        </div>
      )}
    </>
  );
}

function Elapsed({ since }: { since: string }) {
  const seconds = Math.floor((useNow(SECOND) - Date.parse(since)) / SECOND);
  return seconds > 0 && <span>{duration(seconds * SECOND)}</span>;
}

const ToolCall = memo(({ step: { tool, input, result }, isLive }: { step: ToolStep; isLive: boolean }) => {
  const texts = useTexts().run;
  const [isOpen, setOpen] = useState(false);
  const wasStopped = result?.verdict === "denied" || result?.verdict === "refused";
  return (
    <details className="step" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b className="clipped">
          <Literal text={tool} />
        </b>
        <code className="clipped">
          <Literal text={input.slice(0, 300)} />
        </code>
        {result?.is_error && !wasStopped && <Badge tone="warn">{texts.error}</Badge>}
        {result?.verdict && (
          <Badge tone={VERDICT_TONES[result.verdict]}>{texts.verdicts[result.verdict]}</Badge>
        )}
        <small className="muted">
          {!result && isLive && <span className="spinner" />}
          {typeof result?.duration_ms === "number" && duration(result.duration_ms)}
        </small>
        {wasStopped && result.reason && (
          <span className="reason">
            <Reason reason={translated(result.reason, result.zh)} input={input} />
          </span>
        )}
      </summary>
      {isOpen && (
        <pre className="block">
          <Literal text={input} />
        </pre>
      )}
      {isOpen && result?.output && (
        <pre className="block muted">
          <Literal text={result.output} />
        </pre>
      )}
    </details>
  );
});

function Said({ step: { type, text } }: { step: WordsStep }) {
  const texts = useTexts().run;
  if (!text.trim()) return null;
  if (type === "text") {
    return (
      <div className="step said">
        <Markdown text={text} />
      </div>
    );
  }
  return (
    <details className="step thought">
      <summary className="muted">{texts.thinking}</summary>
      <Markdown text={text} />
    </details>
  );
}

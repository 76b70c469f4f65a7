// What a call changed, under its row in a session's timeline.

import { useState } from "react";
import { Button } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal } from "../../shared/Literal";
import { RestoreDialog, type RestoreOptions, type RestorePlan } from "../../shared/Restore";
import { UNCHANGING, useResource } from "../../shared/resource";
import { Badge, Loaded, type Tone } from "../../shared/surfaces";
import { api, type FileChange, type Step } from "../api";
import { refreshAll } from "../live";
import { useUndoTexts } from "../texts/undo";

const FILES_AT_FIRST = 4;
const MAX_DIFF_LINES = 2000;
const LINE_TONES: Record<string, Tone> = { "+": "good", "-": "bad", "@": "info" };

interface RestoreButtonProps {
  stepId: string;
  /** The whole turn, one change by its number, or else the call. */
  reach?: "turn" | number;
  kind?: "plain" | "quiet";
}

export function RestoreButton({ stepId, reach, kind }: RestoreButtonProps) {
  const [isOpen, setOpen] = useState(false);
  const texts = useUndoTexts().reaches[typeof reach === "number" ? "file" : (reach ?? "call")];
  async function request(options: RestoreOptions): Promise<RestorePlan> {
    const change = typeof reach === "number" ? reach : null;
    const plan = await api.restore({ ...options, step_id: stepId, turn: reach === "turn", change });
    if (!options.dry_run) refreshAll();
    return plan;
  }
  return (
    <>
      <Button kind={kind} icon="undo" onClick={() => setOpen(true)}>
        {texts.button}
      </Button>
      {isOpen && <RestoreDialog title={texts.title} request={request} onClose={() => setOpen(false)} />}
    </>
  );
}

export function Changes({ step }: { step: Step }) {
  const texts = useUndoTexts();
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? step.changes : step.changes.slice(0, FILES_AT_FIRST);
  const hidden = step.change_count - shown.length;
  return (
    <section className="changes" aria-label={texts.changes} data-lost={step.lost_work && !step.is_undone}>
      <div>
        {shown.map((change) => (
          <ChangedFile key={change.number} step={step} change={change} />
        ))}
        {hidden > 0 && (
          <Button kind="quiet" busy={showsAll} onClick={() => setShowsAll(true)}>
            {texts.more(hidden)}
          </Button>
        )}
        {step.changes_git && (
          <p className="with-icon muted">
            <Icon name="branch" />
            {texts.git}
          </p>
        )}
      </div>
      <div className="toolbar">
        {step.is_undone ? (
          <Badge tone="good">{texts.undone}</Badge>
        ) : (
          step.lost_work && <Badge tone="bad">{texts.lost}</Badge>
        )}
        <RestoreButton stepId={step.id} kind={step.lost_work && !step.is_undone ? "plain" : "quiet"} />
      </div>
    </section>
  );
}

function ChangedFile({ step, change }: { step: Step; change: FileChange }) {
  const texts = useUndoTexts();
  const [isOpen, setOpen] = useState(false);
  return (
    <details
      onToggle={({ target, currentTarget }) => target === currentTarget && setOpen(currentTarget.open)}
    >
      <summary>
        <Icon name="chevron" />
        <span className="kind" data-lost={change.lost_work}>
          {texts.kinds[change.kind]}
        </span>
        <span className="mono clipped">
          <Literal text={change.path} />
        </span>
        {!change.is_saved && <Badge tone="warn">{texts.notSaved}</Badge>}
      </summary>
      {isOpen && (
        <div className="stack">
          {!change.path.endsWith("/") && <Diff stepId={step.id} number={change.number} />}
          {change.is_saved && step.change_count > 1 && (
            <div>
              <RestoreButton stepId={step.id} reach={change.number} />
            </div>
          )}
        </div>
      )}
    </details>
  );
}

function Diff({ stepId, number }: { stepId: string; number: number }) {
  const texts = useUndoTexts();
  const found = useResource(`${stepId} ${number}`, () => api.diff(stepId, number), UNCHANGING);
  return (
    <Loaded from={found}>
      {(diff) => {
        if (diff.kind !== "text" || !diff.text) return <p className="muted">{texts.noDiff[diff.kind]}</p>;
        const lines = Array.from(diff.text.matchAll(/^[^\n]+/gm));
        return (
          <pre className="block patch">
            {lines.slice(0, MAX_DIFF_LINES).map(({ 0: line, index }) => (
              <span key={index} className={LINE_TONES[line.charAt(0)]}>
                <Literal text={line} />
              </span>
            ))}
            {lines.length > MAX_DIFF_LINES && <span>{texts.moreLines(lines.length - MAX_DIFF_LINES)}</span>}
          </pre>
        );
      }}
    </Loaded>
  );
}

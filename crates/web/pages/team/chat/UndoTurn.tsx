import { useState } from "react";
import { Button } from "../../shared/controls";
import { RestoreDialog, type RestoreOptions, type RestorePlan } from "../../shared/Restore";
import { api, newId, type Run } from "../api";
import { useUndoTexts } from "../texts/undo";

export function UndoTurn({ run }: { run: Run }) {
  const texts = useUndoTexts();
  const [isOpen, setOpen] = useState(false);
  async function request({ dryRun, ...options }: RestoreOptions): Promise<RestorePlan> {
    const plan = await api.undo({ id: newId(), run: run.id, options: { ...options, dry_run: dryRun } });
    const actions = plan.actions.map((action) => ({ ...action, yieldsToForce: action.yields_to_force }));
    return { actions, actionCount: plan.action_count, hasWork: plan.has_work };
  }
  return (
    <div>
      <Button kind="quiet" icon="undo" onClick={() => setOpen(true)}>
        {texts.button}
      </Button>
      {isOpen && <RestoreDialog title={texts.title} request={request} onClose={() => setOpen(false)} />}
    </div>
  );
}

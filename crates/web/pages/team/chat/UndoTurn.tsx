import { useState } from "react";
import { Button } from "../../shared/controls";
import { RestoreDialog, type RestoreOptions } from "../../shared/Restore";
import { api, newId, type Run } from "../api";
import { useUndoTexts } from "../texts/undo";

export function UndoTurn({ run }: { run: Run }) {
  const texts = useUndoTexts();
  const [isOpen, setOpen] = useState(false);
  const request = (options: RestoreOptions) => api.undo({ id: newId(), run: run.id, options });
  return (
    <div>
      <Button kind="quiet" icon="undo" onClick={() => setOpen(true)}>
        {texts.button}
      </Button>
      {isOpen && <RestoreDialog title={texts.title} request={request} onClose={() => setOpen(false)} />}
    </div>
  );
}

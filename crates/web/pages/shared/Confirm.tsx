import { type ReactNode, useId } from "react";
import { Button, showModal } from "./controls";
import { useSharedTexts } from "./texts";

interface ConfirmProps {
  title: string;
  action: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function Confirm({ title, action, onConfirm, onClose, children }: ConfirmProps) {
  const [texts, id] = [useSharedTexts(), useId()];
  return (
    <dialog
      ref={showModal}
      className="stack"
      aria-labelledby={id}
      onClose={(event) => {
        if (event.currentTarget.returnValue === "yes") onConfirm();
        onClose();
      }}
    >
      <h2 id={id}>{title}</h2>
      {children}
      <form method="dialog" className="toolbar">
        <Button type="submit">{texts.cancel}</Button>
        <Button type="submit" kind="primary" value="yes">
          {action}
        </Button>
      </form>
    </dialog>
  );
}

import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId, useState } from "react";
import { createPortal } from "react-dom";
import { Button, showModal } from "../../shared/controls";
import { Icon, type IconName } from "../../shared/Icon";
import { useAction } from "../../shared/resource";
import { Failure, Notice } from "../../shared/surfaces";
import { useSharedTexts } from "../../shared/texts";
import { useTexts } from "../texts";

export function IconButton({
  label,
  ...rest
}: ComponentProps<typeof Button> & { label: string; icon: IconName }) {
  return <Button kind="quiet" aria-label={label} title={label} data-icon-only {...rest} />;
}

export function CopyButton({ text }: { text: string }) {
  const texts = useSharedTexts();
  const [isCopied, setCopied] = useState(false);
  return (
    <IconButton
      label={isCopied ? texts.copied : texts.copy}
      icon={isCopied ? "check" : "copy"}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    />
  );
}

interface DeleteButtonProps {
  label: string;
  question: string;
  isIconOnly?: boolean;
  onDelete: () => Promise<unknown>;
  /** What will go, and what will stay. */
  children: ReactNode;
}

/** Asks first. If the server refuses, the question stays open with the cause. */
export function DeleteButton({ label, question, isIconOnly, onDelete, children }: DeleteButtonProps) {
  const [isAsking, setAsking] = useState(false);
  const ask = () => setAsking(true);
  return (
    <>
      {isIconOnly ? (
        <IconButton icon="trash" label={label} onClick={ask} />
      ) : (
        <Button kind="quiet" icon="trash" onClick={ask}>
          {label}
        </Button>
      )}
      {isAsking &&
        createPortal(
          <FormDialog title={question} action={label} onSubmit={onDelete} onClose={() => setAsking(false)}>
            {children}
          </FormDialog>,
          document.body,
        )}
    </>
  );
}

/** In a dialog whose subject someone else has changed. The server would refuse to save it. */
export function Overtaken({ onReload }: { onReload: () => void }) {
  const texts = useTexts();
  return (
    <Notice tone="warn" icon="warning">
      <p>{texts.overtaken}</p>
      <Button onClick={onReload}>{texts.loadNewer}</Button>
    </Notice>
  );
}

export function SaveButton({
  isEdited,
  isBusy,
  onDiscard,
}: {
  isEdited: boolean;
  isBusy: boolean;
  onDiscard: () => void;
}) {
  const texts = useTexts();
  return (
    <div className="toolbar end">
      {isEdited && (
        <Button kind="quiet" onClick={onDiscard}>
          {texts.discard}
        </Button>
      )}
      <Button
        type="submit"
        kind={isEdited ? "primary" : "plain"}
        icon={isEdited ? undefined : "check"}
        busy={!isEdited || isBusy}
      >
        {isEdited ? texts.save : texts.saved}
      </Button>
    </div>
  );
}

/** The head of a view. At phone width it leads back to the list. */
export function TopBar({ children }: { children: ReactNode }) {
  return (
    <header className="top">
      <a className="button quiet back" href="#/" aria-label={useTexts().back} data-icon-only>
        <Icon name="back" />
      </a>
      {children}
    </header>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}

export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <small id={`${id}-hint`} className="muted">
          {hint}
        </small>
      )}
    </div>
  );
}

interface FormDialogProps {
  title: ReactNode;
  action: string;
  onSubmit: (values: FormData) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Stays open, with what was typed, until the server has agreed. */
export function FormDialog({ title, action, onSubmit, onClose, children }: FormDialogProps) {
  const [texts, id, saving] = [useSharedTexts(), useId(), useAction()];
  return (
    // React hands the events of a dialog on to the one that opened it.
    <dialog
      ref={showModal}
      aria-labelledby={id}
      onClose={(event) => event.target === event.currentTarget && onClose()}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          const form = event.currentTarget;
          if (!saving.isBusy)
            saving.run(() => onSubmit(new FormData(form)).then(() => form.closest("dialog")?.close()));
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        {saving.error && <Failure error={saving.error} />}
        <div className="toolbar end">
          <Button onClick={(event) => event.currentTarget.closest("dialog")?.close()}>{texts.cancel}</Button>
          <Button type="submit" kind="primary" busy={saving.isBusy}>
            {action}
          </Button>
        </div>
      </form>
    </dialog>
  );
}

/** A form's value, or nothing if it is blank. */
export function valueIn(values: FormData, name: string): string | undefined {
  return values.get(name)?.toString().trim() || undefined;
}

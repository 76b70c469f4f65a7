import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { HttpError } from "../../shared/http";
import { Icon } from "../../shared/Icon";
import { Literal, Sentence } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { Failure, Notice } from "../../shared/surfaces";
import { ExerciseMenu } from "../coach/exercises";
import { isCoachAlone } from "../coach/identity";
import { IconButton } from "../parts/controls";
import {
  attach,
  BLANK,
  type Draft,
  dropUpload,
  editDraft,
  MAX_TEXT_BYTES,
  type Upload,
  useDraft,
} from "../state/drafts";
import { useTeam } from "../state/team";
import { useTexts } from "../texts";
import { FileLabel, isImage, Picture } from "./Attachments";
import { useMentions } from "./mentions";

const UNSUPPORTED_MEDIA_TYPE = 415;
/** Safari ends a composition before the key that ended it arrives, and marks that key only by this code. */
const IME_KEY_CODE = 229;

const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

interface ComposerProps {
  draftKey: string;
  agents: string[];
  onSend: (draft: Draft) => void | Promise<void>;
  /** Goes beside the button that sends. */
  children?: ReactNode;
}

export function Composer({ draftKey, agents, onSend, children }: ComposerProps) {
  const [texts, sending, { draft, uploads }] = [useTexts().composer, useAction(), useDraft(draftKey)];
  const field = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState(0);
  const members = useTeam().agents.filter(({ id }) => agents.includes(id));
  const isDraggedOver = useDrop(draftKey);
  const setText = (text: string) => editDraft(draftKey, (old) => ({ ...old, text }));
  const mentions = useMentions(agents.length > 1 ? members : [], draft.text.slice(0, caret), (length, by) => {
    flushSync(() => setText(draft.text.slice(0, caret - length) + by + draft.text.slice(caret)));
    const end = caret - length + by.length;
    field.current?.focus();
    field.current?.setSelectionRange(end, end);
    setCaret(end);
  });

  useEffect(() => {
    if (hasKeyboard()) field.current?.focus();
  }, []);

  const isTooLong = new Blob([draft.text]).size > MAX_TEXT_BYTES;
  const underWay = uploads.filter((upload) => !upload.refusal);
  const hasContent = draft.text.trim() !== "" || draft.attachments.length > 0;
  const canSend = hasContent && !isTooLong && underWay.length === 0 && !sending.isBusy;

  function send() {
    if (!canSend) return;
    sending.run(async () => {
      const pending = onSend(draft);
      if (pending) await pending;
      editDraft(draftKey, () => BLANK);
      for (const refused of uploads) dropUpload(refused.id);
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (mentions.takes(event)) return event.preventDefault();
    if (event.key !== "Enter" || event.shiftKey || !(hasKeyboard() || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    send();
  }

  const detach = (id: string) =>
    editDraft(draftKey, (old) => ({ ...old, attachments: old.attachments.filter((file) => file.id !== id) }));

  return (
    <>
      {uploads.map((upload) => upload.refusal && <Refused key={upload.id} upload={upload} />)}
      {isTooLong && (
        <Notice tone="bad" icon="warning">
          <p>{texts.tooLong}</p>
        </Notice>
      )}
      {sending.error && <Failure error={sending.error} />}
      <div className="composer" data-dragged-over={isDraggedOver}>
        {mentions.list}
        <div className="toolbar">
          {draft.attachments.map((file) => (
            <span key={file.id} className="chip">
              {isImage(file) ? <Picture attachment={file} /> : <Icon name="file" />}
              <FileLabel {...file} />
              <IconButton icon="cross" label={texts.remove} onClick={() => detach(file.id)} />
            </span>
          ))}
          {underWay.map((upload) => (
            <span key={upload.id} className="chip" aria-busy="true">
              <span className="spinner" />
              <FileLabel {...upload} />
              <IconButton icon="cross" label={texts.remove} onClick={() => dropUpload(upload.id)} />
            </span>
          ))}
        </div>
        <div className="growing" data-text={draft.text}>
          <textarea
            ref={field}
            rows={1}
            aria-label={texts.label}
            placeholder={
              isDraggedOver ? texts.drop : agents.length > 1 ? texts.toTeam : texts.to(members[0]?.name ?? "")
            }
            value={draft.text}
            onChange={({ target }) => {
              setText(target.value);
              setCaret(target.selectionStart);
            }}
            onSelect={(event) => setCaret(event.currentTarget.selectionStart)}
            onKeyDown={onKeyDown}
            onPaste={(event) => {
              // Office programs put a picture of the copied text beside it.
              if (event.clipboardData.types.includes("text/rtf") || event.clipboardData.files.length === 0)
                return;
              event.preventDefault();
              for (const file of event.clipboardData.files) attach(draftKey, file);
            }}
            {...mentions.fieldProps}
          />
        </div>
        <footer>
          <IconButton icon="attach" label={texts.attach} onClick={() => chooser.current?.click()} />
          <input
            ref={chooser}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              for (const file of target.files ?? []) attach(draftKey, file);
              target.value = "";
            }}
          />
          {isCoachAlone(agents) && !hasContent && (
            <ExerciseMenu
              onChoose={(request) => {
                setText(request);
                field.current?.focus();
              }}
            />
          )}
          <small className="muted">{texts.keys}</small>
          {children}
          <IconButton kind="primary" icon="up" label={texts.send} busy={!canSend} onClick={send} />
        </footer>
      </div>
    </>
  );
}

function Refused({ upload: { id, name, refusal } }: { upload: Upload }) {
  const texts = useTexts().composer;
  const isWrongType = refusal instanceof HttpError && refusal.status === UNSUPPORTED_MEDIA_TYPE;
  const reason = isWrongType ? "wrongType" : refusal;
  return (
    <Notice tone="bad" icon="warning">
      <p>
        <strong>
          <Literal text={name} />
        </strong>{" "}
        {typeof reason === "string" ? texts.refusals[reason] : <Sentence text={reason?.message ?? ""} />}
      </p>
      <IconButton icon="cross" label={texts.dismiss} onClick={() => dropUpload(id)} />
    </Notice>
  );
}

/** Takes files that are dropped anywhere in the window, and says whether some are over it. */
function useDrop(draftKey: string): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") for (const file of event.dataTransfer.files) attach(draftKey, file);
    }
    const life = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: life.signal });
    return () => life.abort();
  }, [draftKey]);
  return isOver;
}

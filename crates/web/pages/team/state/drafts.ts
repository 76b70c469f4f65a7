// What is being written, for each conversation. A file is uploaded as soon as it is added.

import { token } from "../../shared/http";
import { createStore, useStore } from "../../shared/store";
import { type Attachment, api, insist, newId } from "../api";
import { createSavedTable } from "./saved";

export interface Draft {
  text: string;
  attachments: Attachment[];
}

export interface Upload {
  id: string;
  draft: string;
  name: string;
  size: number;
  refusal?: Limit | Error;
}

type Limit = "tooLarge" | "tooMany" | "tooMuch" | "unreadable";

const MEBIBYTE = 1 << 20;
export const MAX_TEXT_BYTES = MEBIBYTE / 4;
const MAX_FILE_BYTES = 25 * MEBIBYTE;
const MAX_TOTAL_BYTES = 100 * MEBIBYTE;
const MAX_FILES = 10;

export const BLANK: Draft = { text: "", attachments: [] };

const drafts = createSavedTable<Draft>("team.drafts");
const uploads = createStore<Upload[]>([]);
token.subscribe(() => uploads.set([]));

export function useDraft(key: string) {
  return {
    draft: drafts.useValue(key) ?? BLANK,
    uploads: useStore(uploads).filter((upload) => upload.draft === key),
  };
}

export function editDraft(key: string, edit: (draft: Draft) => Draft) {
  const draft = edit(drafts.get(key) ?? BLANK);
  drafts.set(key, draft.text || draft.attachments.length > 0 ? draft : undefined);
}

/** Puts a message before whatever is being written. */
export function restoreDraft(key: string, { text, attachments }: Draft) {
  editDraft(key, (draft) => ({
    text: [text, draft.text].filter(Boolean).join("\n\n"),
    attachments: [
      ...attachments.filter(({ id }) => !draft.attachments.some((file) => file.id === id)),
      ...draft.attachments,
    ],
  }));
}

export function dropUpload(id: string) {
  uploads.set(uploads.get().filter((upload) => upload.id !== id));
}

function limitPassed(key: string, file: File): Limit | undefined {
  const underWay = uploads.get().filter((upload) => upload.draft === key && !upload.refusal);
  const files = [...(drafts.get(key) ?? BLANK).attachments, ...underWay, file];
  if (file.size > MAX_FILE_BYTES) return "tooLarge";
  if (files.length > MAX_FILES) return "tooMany";
  return files.reduce((sum, { size }) => sum + size, 0) > MAX_TOTAL_BYTES ? "tooMuch" : undefined;
}

export async function attach(key: string, file: File) {
  const [id, refusal] = [newId(), limitPassed(key, file)];
  uploads.set([...uploads.get(), { id, draft: key, name: file.name, size: file.size, refusal }]);
  if (refusal) return;
  const refuse = (refusal: Limit | Error) =>
    uploads.set(uploads.get().map((upload) => (upload.id === id ? { ...upload, refusal } : upload)));

  // Sending a folder fails just as a broken connection does, and would be tried for ever.
  const content = await file.arrayBuffer().catch(() => undefined);
  if (!content) return refuse("unreadable");
  try {
    const attachment = await insist(() => api.upload(id, new File([content], file.name)));
    const isStillWanted = uploads.get().some((upload) => upload.id === id);
    if (isStillWanted)
      editDraft(key, (draft) => ({ ...draft, attachments: [...draft.attachments, attachment] }));
    dropUpload(id);
  } catch (error) {
    refuse(error as Error);
  }
}

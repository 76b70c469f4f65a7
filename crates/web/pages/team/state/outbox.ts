// Messages stay here, also across a reload, until the server has them. Each keeps its id, so none doubles.

import { type HttpError, UNAUTHORIZED } from "../../shared/http";
import { api, insist, newId } from "../api";
import { type Draft, restoreDraft } from "./drafts";
import { createSavedValue } from "./saved";
import { apply } from "./team";

export interface Unsent extends Draft {
  id: string;
  conversation: string;
  /** Why the server will not take it. */
  refusal?: string;
}

export const outbox = createSavedValue<Unsent[]>("team.outbox", []);

export function send(conversation: string, draft: Draft) {
  outbox.set([...outbox.get(), { ...draft, id: newId(), conversation }]);
  deliver();
}

function remove(id: string) {
  outbox.set(outbox.get().filter((unsent) => unsent.id !== id));
}

/** Puts a refused message back in the composer. */
export function takeBack(unsent: Unsent) {
  restoreDraft(unsent.conversation, unsent);
  remove(unsent.id);
}

let isDelivering = false;

/** One at a time, so that they arrive in order. */
export async function deliver() {
  const next = outbox.get().find((unsent) => !unsent.refusal);
  if (isDelivering || !next) return;
  isDelivering = true;
  const { id, conversation, text } = next;
  const attachments = next.attachments.map((attachment) => attachment.id);
  try {
    apply({
      type: "message",
      message: await insist(() => api.send({ id, conversation, text, attachments })),
    });
    remove(id);
  } catch (error) {
    const { status, message } = error as HttpError;
    // After a logout it waits for its writer's next login.
    const refusal = status === UNAUTHORIZED ? undefined : message;
    outbox.set(outbox.get().map((unsent) => (unsent.id === id ? { ...unsent, refusal } : unsent)));
  }
  isDelivering = false;
  deliver();
}

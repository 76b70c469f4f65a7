import { useState } from "react";
import { Button } from "../../shared/controls";
import { useAction } from "../../shared/resource";
import { Failure } from "../../shared/surfaces";
import { api, newId, type Schemas } from "../api";
import { IconButton } from "../parts/controls";
import { createSavedTable } from "../state/saved";
import { useReviewTexts } from "../texts/review";

/** A line of a diff. Its code counts too, since a later turn may put another line under its number. */
export type Place = Required<Omit<Schemas["LineComment"], "text">>;
export type Comment = Place & { text: string };

/** Each conversation's comments that are not sent yet. */
const drafts = createSavedTable<Comment[]>("team.comments");
const NONE: Comment[] = [];

export function useComments(conversation: string): Comment[] {
  return drafts.useValue(conversation) ?? NONE;
}

export function isAt(one: Place, other: Place): boolean {
  return (["path", "line", "is_removed", "code"] as const).every((key) => one[key] === other[key]);
}

/** Without a text, the comment is removed. */
export function setComment(conversation: string, place: Place, text: string | undefined) {
  const others = (drafts.get(conversation) ?? NONE).filter((each) => !isAt(each, place));
  const all = text === undefined ? others : [...others, { ...place, text }];
  drafts.set(conversation, all.length > 0 ? all : undefined);
}

export function CommentField({ conversation, comment }: { conversation: string; comment: Comment }) {
  const texts = useReviewTexts();
  return (
    <div className="comment">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the person has just asked for this field
        autoFocus={comment.text === ""}
        rows={2}
        aria-label={texts.commentOn(comment.line, comment.is_removed)}
        placeholder={texts.placeholder}
        value={comment.text}
        onChange={(event) => setComment(conversation, comment, event.target.value)}
      />
      <IconButton
        icon="trash"
        label={texts.removeComment}
        onClick={() => setComment(conversation, comment, undefined)}
      />
    </div>
  );
}

/** Sends all comments as one message. */
export function CommentBar({ conversation }: { conversation: string }) {
  const [texts, sending] = [useReviewTexts(), useAction()];
  const comments = useComments(conversation).filter(({ text }) => text.trim());
  // It stays the same until the server has answered, so that a second try sends nothing twice.
  const [attempt, setAttempt] = useState({ id: "", of: "" });
  async function send() {
    const of = JSON.stringify(comments);
    const id = attempt.of === of ? attempt.id : newId();
    setAttempt({ id, of });
    await api.comment({ id, conversation, comments });
    setAttempt({ id: "", of: "" });
    for (const comment of comments) setComment(conversation, comment, undefined);
  }
  if (comments.length === 0) return null;
  return (
    <div className="panel stack comment-bar">
      {sending.error && <Failure error={sending.error} />}
      <div className="toolbar">
        <strong>{texts.comments(comments.length)}</strong>
        <Button kind="quiet" onClick={() => drafts.set(conversation, undefined)}>
          {texts.clear}
        </Button>
        <Button kind="primary" busy={sending.isBusy} onClick={() => sending.run(send)}>
          {texts.send}
        </Button>
      </div>
    </div>
  );
}

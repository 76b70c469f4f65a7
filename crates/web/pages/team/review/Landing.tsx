// Merging, publishing and discarding a conversation's branch, and what came of it.

import { type ReactNode, useState } from "react";
import { Confirm } from "../../shared/Confirm";
import { Button } from "../../shared/controls";
import { Literal, Prose, Sentence } from "../../shared/Literal";
import { useAction } from "../../shared/resource";
import { linkTo } from "../../shared/route";
import { Failure, Notice } from "../../shared/surfaces";
import { api, type Conversation, newId, type Schemas } from "../api";
import { Field, FormDialog, valueIn } from "../parts/controls";
import { useTeam } from "../state/team";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useReviewTexts } from "../texts/review";
import { CheckResult, checkOf, PullRequestLink, useExplanation } from "./parts";

type Answer = Schemas["Merge"] | (Schemas["Reviewed"] & { files?: never });
type Landing = ReturnType<typeof useLanding>;

const AS_BEFORE = { title: null, body: null, is_draft: false };
/** Only the person can clear these. */
const PERSONS_OBSTACLES: Schemas["Obstacle"]["type"][] = ["no_branch", "other_branch", "edited", "filtered"];

export function useLanding(conversation: Conversation, onDone: () => void) {
  const action = useAction();
  const [answer, setAnswer] = useState<Answer>();
  async function ask(call: () => Promise<Answer>) {
    setAnswer(undefined);
    setAnswer(await call());
    onDone();
  }
  const review = (wanted: Schemas["ReviewAction"]) => ask(() => api.review(conversation.id, wanted));
  return {
    ...action,
    conversation,
    // What was answered no longer holds once an agent has been asked for more.
    answer: conversation.working ? undefined : answer,
    merge: () => action.run(() => ask(() => api.merge(conversation.id))),
    discard: () => action.run(() => review({ type: "discard" })),
    restore: () => action.run(() => review({ type: "restore" })),
    publish: (options: Schemas["PullRequestOptions"]) => review({ type: "publish", ...options }),
    resolve: (resolve: Schemas["Obstacle"]) =>
      action.run(() => api.comment({ id: newId(), conversation: conversation.id, resolve })),
  };
}

export function LandingButtons({
  landing,
  diff,
  isCurrent,
}: {
  landing: Landing;
  diff: Schemas["Diff"];
  isCurrent: boolean;
}) {
  const [texts, { changes }] = [useReviewTexts(), useTexts()];
  const [dialog, setDialog] = useState<"merge" | "publish">();
  const { title, state, working, review } = landing.conversation;
  const check = checkOf(landing.conversation, diff);
  const doubt =
    state === "done"
      ? check?.is_outdated && texts.outdatedQuestion
      : state === "check_failed"
        ? texts.checkQuestion
        : texts.unfinishedQuestion;
  const cannotLand = !!working || !isCurrent || diff.files.length === 0 || landing.isBusy;
  const close = () => setDialog(undefined);
  const publish = (values: FormData) =>
    landing.publish({
      title: valueIn(values, "title") ?? null,
      body: valueIn(values, "body") ?? null,
      is_draft: values.has("draft"),
    });
  return (
    <>
      <Button icon="trash" busy={landing.isBusy} onClick={landing.discard}>
        {texts.discard}
      </Button>
      <Button
        icon="up"
        busy={cannotLand}
        onClick={() =>
          review.pull_request ? landing.run(() => landing.publish(AS_BEFORE)) : setDialog("publish")
        }
      >
        {review.pull_request ? texts.push : texts.publish}
      </Button>
      <Button
        kind="primary"
        icon="branch"
        busy={cannotLand || !!diff.obstacle}
        onClick={() => (doubt ? setDialog("merge") : landing.merge())}
      >
        {changes.merge}
      </Button>
      {dialog === "merge" && doubt && (
        <Confirm title={doubt} action={texts.anyway} onConfirm={landing.merge} onClose={close}>
          {check && <CheckResult check={check} />}
        </Confirm>
      )}
      {dialog === "publish" && (
        <FormDialog title={texts.publish} action={texts.publish} onSubmit={publish} onClose={close}>
          <p className="muted">{texts.publishHint}</p>
          <Field label={texts.requestTitle}>
            <input name="title" defaultValue={title} />
          </Field>
          <Field label={texts.requestBody} hint={texts.requestBodyHint}>
            <textarea name="body" rows={4} />
          </Field>
          <label className="with-icon">
            <input type="checkbox" name="draft" />
            {texts.draft}
          </label>
        </FormDialog>
      )}
    </>
  );
}

export function LandingNews({ landing, diff: { obstacle } }: { landing: Landing; diff: Schemas["Diff"] }) {
  const [texts, { changes }, explain] = [useReviewTexts(), useTexts(), useExplanation()];
  const { answer, error, conversation } = landing;
  const isAsked = !!conversation.working || conversation.waiting.length > 0;
  return (
    <>
      {error && <Failure error={error} />}
      {obstacle && !isAsked && (
        <Refusal files={"files" in obstacle ? obstacle.files : []} why={<Prose text={explain(obstacle)} />}>
          {!PERSONS_OBSTACLES.includes(obstacle.type) && (
            <Button busy={landing.isBusy} onClick={() => landing.resolve(obstacle)}>
              {texts.resolve}
            </Button>
          )}
        </Refusal>
      )}
      {answer?.type === "refused" &&
        (answer.files ? (
          !obstacle && <Refusal files={answer.files} why={<Sentence text={answer.reason} />} />
        ) : (
          <Notice tone="bad" icon="warning">
            <p>
              <Sentence text={answer.reason} />
            </p>
          </Notice>
        ))}
      {answer?.type === "nothing_to_merge" && <p className="muted">{changes.nothingToMerge}</p>}
      <Outcome landing={landing} />
    </>
  );
}

function Outcome({ landing }: { landing: Landing }) {
  const [texts, { notices }, { conversations }] = [useReviewTexts(), useTexts(), useTeam()];
  const { answer, conversation } = landing;
  const { outcome, pull_request } = conversation.review;
  if (!outcome) return null;
  const cleanUp = answer && "clean_up" in answer ? answer.clean_up : undefined;
  const next = conversations.findLast(awaitsReview);
  return (
    <Notice
      tone={outcome === "discarded" ? "neutral" : "good"}
      icon={outcome === "discarded" ? "trash" : "check"}
    >
      <p>
        {outcome === "discarded" && texts.isDiscarded}
        {outcome === "merged" && (
          <Words
            text={
              answer?.type === "merged"
                ? notices.merged(answer.target, answer.commit.slice(0, 7))
                : texts.isMerged
            }
          />
        )}
        {outcome === "published" && pull_request && (
          <>
            {texts.inRequest} <PullRequestLink url={pull_request} />
          </>
        )}{" "}
        {answer?.type === "published" && answer.unpushed > 0 && texts.unpushed(answer.unpushed)}
        {cleanUp?.type === "kept" && <Prose text={texts.stays(cleanUp.reason)} />}
        {cleanUp?.type === "removed" && cleanUp.leftovers && (
          <Prose text={texts.leftovers(cleanUp.leftovers)} />
        )}
      </p>
      {outcome === "discarded" && (
        <Button icon="undo" busy={landing.isBusy} onClick={landing.restore}>
          {texts.undo}
        </Button>
      )}
      <a className="button" href={next ? linkTo("chat", { id: next.id, tab: "changes" }) : linkTo("jobs")}>
        {next ? texts.next : texts.all}
      </a>
    </Notice>
  );
}

export function awaitsReview({ place, archived, review, state, last_number }: Conversation): boolean {
  const hasEnded = last_number > 0 && ["done", "check_failed", "failed", "stopped"].includes(state);
  return place.isolation === "worktree" && hasEnded && !archived && !review.outcome;
}

function Refusal({ why, files, children }: { why: ReactNode; files: string[]; children?: ReactNode }) {
  return (
    <div className="advice warn" role="alert">
      <strong>{useTexts().changes.refused}</strong>
      <p>{why}</p>
      <ul className="actions mono">
        {files.map((file) => (
          <li key={file}>
            <Literal text={file} />
          </li>
        ))}
      </ul>
      {children}
    </div>
  );
}

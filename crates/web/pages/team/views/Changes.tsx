import { useState } from "react";
import { Button, CommandToCopy } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal } from "../../shared/Literal";
import { useResource } from "../../shared/resource";
import { Badge, Empty, Loaded, Notice, type Tone } from "../../shared/surfaces";
import { SECOND } from "../../shared/time";
import { api, type Conversation, type Schemas } from "../api";
import { CommentBar } from "../review/Comments";
import { LandingButtons, LandingNews, useLanding } from "../review/Landing";
import { Patch } from "../review/Patch";
import { CheckResult, Counts, checkOf } from "../review/parts";
import { signals } from "../state/team";
import { useTexts } from "../texts";
import { useReviewTexts } from "../texts/review";

type FileDiff = Schemas["FileDiff"];

const FRESH = { signal: signals.files, pause: 2 * SECOND };
const TONES: Record<FileDiff["change"], Tone> = {
  added: "good",
  modified: "neutral",
  deleted: "bad",
  renamed: "info",
};
const FILES_OPEN_AT_FIRST = 12;
const LINES_OPEN_AT_FIRST = 300;

export function Changes({ conversation }: { conversation: Conversation }) {
  const [texts, review] = [useTexts().changes, useReviewTexts()];
  const { id, place, progress, working } = conversation;
  // Only a diff that was asked for after a check can tell whether that check still holds.
  const lastCheck = JSON.stringify(progress.check);
  const resource = useResource(
    `${id} ${lastCheck}`,
    async () => ({ diff: await api.diff(id), lastCheck }),
    FRESH,
  );
  const landing = useLanding(conversation, resource.reload);
  const isInPlace = place.isolation === "in_place";
  const isGone = conversation.review.outcome === "merged" || conversation.review.outcome === "discarded";

  function content({ diff, ...loaded }: NonNullable<typeof resource.data>) {
    if (isGone) return <LandingNews landing={landing} diff={{ ...diff, obstacle: undefined }} />;
    const { files, branch, target, folder, left_out, is_since_last_commit } = diff;
    const excuse = isInPlace
      ? texts.inPlace
      : working
        ? texts.working
        : files.length === 0 && texts.nothingToMerge;
    const isCurrent = loaded.lastCheck === lastCheck;
    const check = isCurrent ? checkOf(conversation, diff) : undefined;
    const total = (kind: "additions" | "deletions") => files.reduce((sum, file) => sum + file[kind], 0);
    return (
      <>
        <header className="heading">
          <div>
            <h2>
              {texts.files(files.length)}{" "}
              <Counts additions={total("additions")} deletions={total("deletions")} />
            </h2>
            <p className="muted">{excuse || <Literal text={`${branch} → ${target ?? "?"}`} />}</p>
          </div>
          <div className="toolbar landing">
            <Button kind="quiet" onClick={resource.reload}>
              {texts.refresh}
            </Button>
            {!isInPlace && <LandingButtons landing={landing} diff={diff} isCurrent={isCurrent} />}
          </div>
        </header>
        <LandingNews landing={landing} diff={diff} />
        {check && <CheckResult check={check} />}
        {is_since_last_commit && (
          <Notice tone="warn" icon="branch">
            <p>{texts.sinceLastCommit}</p>
          </Notice>
        )}
        {left_out.length > 0 && <LeftOut files={left_out} />}
        {files.length === 0 && <Empty icon="file" title={texts.empty} />}
        {files.some(({ patch }) => patch) && <p className="meta">{review.commentHint}</p>}
        {files.map((file, index) => (
          <ChangedFile
            key={file.path}
            conversation={id}
            file={file}
            startsOpen={index < FILES_OPEN_AT_FIRST && file.additions + file.deletions <= LINES_OPEN_AT_FIRST}
          />
        ))}
        {folder && !isInPlace && (
          <div className="meta">
            {review.open} <CommandToCopy command={`king-ai open ${id}`} />
          </div>
        )}
        <CommentBar conversation={id} />
      </>
    );
  }

  return (
    <div className="scroller">
      <div className="column wide">
        <Loaded from={resource}>{content}</Loaded>
      </div>
    </div>
  );
}

function LeftOut({ files }: { files: Schemas["LeftOut"][] }) {
  const texts = useTexts().changes;
  return (
    <details className="advice" open={files.length <= FILES_OPEN_AT_FIRST}>
      <summary>
        <strong>{texts.leftOut(files.length)}</strong>
      </summary>
      <ul className="actions">
        {files.map(({ path, reason }) => (
          <li key={path}>
            <code>
              <Literal text={path} />
            </code>{" "}
            <span className="muted">{texts.leftOutReasons[reason]}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

interface ChangedFileProps {
  conversation: string;
  file: FileDiff;
  startsOpen: boolean;
}

function ChangedFile({ conversation, file, startsOpen }: ChangedFileProps) {
  const texts = useTexts().changes;
  const [isOpen, setOpen] = useState(startsOpen);
  const { path, old_path, change, patch } = file;
  const isOnlyRenamed = change === "renamed" && !patch;
  return (
    <details className="panel file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <code>
          <Literal text={old_path ? `${old_path} → ${path}` : path} />
        </code>
        <Counts {...file} />
        <Badge tone={TONES[change]}>{texts.kinds[change]}</Badge>
      </summary>
      {isOpen && patch && <Patch conversation={conversation} path={path} patch={patch} />}
      {!patch && !isOnlyRenamed && (
        <p className="padded muted">{file.is_secret ? texts.isSecret : texts.noPatch}</p>
      )}
    </details>
  );
}

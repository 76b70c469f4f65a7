// biome-ignore-all lint/suspicious/noArrayIndexKey: a piece of text has no identity but its place

import { memo, type ReactNode, useState } from "react";
import { Button } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { Literal, Prose, Sentence } from "../../shared/Literal";
import { useAction, useResource } from "../../shared/resource";
import { Badge, Empty, Failure, Loaded, Notice, type Tone } from "../../shared/surfaces";
import { SECOND } from "../../shared/time";
import { api, type Conversation, newId, type Schemas } from "../api";
import { signals } from "../state/team";
import { Highlighted } from "../text/Code";
import { Words } from "../text/Words";
import { useTexts } from "../texts";

type FileDiff = Schemas["FileDiff"];
type Texts = ReturnType<typeof useTexts>["changes"];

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
  const texts = useTexts().changes;
  const merging = useAction();
  const [outcome, setOutcome] = useState<Schemas["Merge"]>();
  const diff = useResource(conversation.id, () => api.diff(conversation.id), FRESH);
  const isInPlace = conversation.place.isolation === "in_place";

  async function merge() {
    setOutcome(undefined);
    setOutcome(await api.merge({ id: newId(), conversation: conversation.id }));
    diff.reload();
  }

  return (
    <div className="scroller">
      <div className="column wide">
        <Loaded from={diff}>
          {({ files, branch, target, obstacle, left_out, is_since_last_commit }) => {
            const excuse = isInPlace
              ? texts.inPlace
              : conversation.working
                ? texts.working
                : files.length === 0 && texts.nothingToMerge;
            const total = (kind: "additions" | "deletions") =>
              files.reduce((sum, file) => sum + file[kind], 0);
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
                  <div className="toolbar">
                    <Button onClick={diff.reload}>{texts.refresh}</Button>
                    <Button
                      kind="primary"
                      icon="branch"
                      busy={!!excuse || !!obstacle || merging.isBusy}
                      onClick={() => merging.run(merge)}
                    >
                      {texts.merge}
                    </Button>
                  </div>
                </header>
                {merging.error && <Failure error={merging.error} />}
                {obstacle && !conversation.working ? (
                  <Refusal files={"files" in obstacle ? obstacle.files : []}>
                    <Prose text={explain(obstacle, texts)} />
                  </Refusal>
                ) : (
                  outcome && <Outcome outcome={outcome} />
                )}
                {is_since_last_commit && (
                  <Notice tone="warn" icon="branch">
                    <p>{texts.sinceLastCommit}</p>
                  </Notice>
                )}
                {left_out.length > 0 && <LeftOut files={left_out} />}
                {files.length === 0 && <Empty icon="file" title={texts.empty} />}
                {files.map((file, place) => (
                  <ChangedFile
                    key={file.path}
                    file={file}
                    startsOpen={
                      place < FILES_OPEN_AT_FIRST && file.additions + file.deletions <= LINES_OPEN_AT_FIRST
                    }
                  />
                ))}
              </>
            );
          }}
        </Loaded>
      </div>
    </div>
  );
}

function Outcome({ outcome }: { outcome: Schemas["Merge"] }) {
  const { changes: texts, notices } = useTexts();
  if (outcome.type !== "refused") {
    return (
      <Notice tone="good" icon="check">
        <p>
          <Words
            text={
              outcome.type === "merged"
                ? notices.merged(outcome.target, outcome.commit.slice(0, 7))
                : texts.nothingToMerge
            }
          />
        </p>
      </Notice>
    );
  }
  return (
    <Refusal files={outcome.files}>
      <Sentence text={outcome.reason} />
    </Refusal>
  );
}

function explain(obstacle: Schemas["Obstacle"], { obstacles }: Texts): string {
  switch (obstacle.type) {
    case "other_branch":
      return obstacles.other_branch(obstacle.now, obstacle.then);
    case "conflict":
      return obstacles.conflict(obstacle.into);
    case "rewritten":
      return obstacles.rewritten(obstacle.into, obstacle.base.slice(0, 12));
    case "off_branch":
    case "filtered":
      return obstacles[obstacle.type](obstacle.branch);
    default:
      return obstacles[obstacle.type];
  }
}

function Refusal({ children, files }: { children: ReactNode; files: string[] }) {
  return (
    <div className="advice warn" role="alert">
      <strong>{useTexts().changes.refused}</strong>
      <p>{children}</p>
      <ul className="actions mono">
        {files.map((file) => (
          <li key={file}>
            <Literal text={file} />
          </li>
        ))}
      </ul>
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

function Counts({ additions, deletions }: Pick<FileDiff, "additions" | "deletions">) {
  return (
    <span className="counts mono">
      {additions > 0 && <span className="good">+{additions}</span>}{" "}
      {deletions > 0 && <span className="bad">−{deletions}</span>}
    </span>
  );
}

function ChangedFile({ file, startsOpen }: { file: FileDiff; startsOpen: boolean }) {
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
      {isOpen && patch && <Patch patch={patch} language={path.split(".").at(-1) ?? ""} />}
      {!patch && !isOnlyRenamed && (
        <p className="padded muted">{file.is_secret ? texts.isSecret : texts.noPatch}</p>
      )}
    </details>
  );
}

const Patch = memo(({ patch, language }: { patch: string; language: string }) => {
  let [before, after] = [0, 0];
  const rows = patch
    .replace(/\n$/, "")
    .split("\n")
    .map((line, place) => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
      const [sign, isNote] = [line.charAt(0), !!hunk || line.startsWith("\\")];
      return (
        <tr key={place} className={isNote ? "info" : { "+": "good", "-": "bad" }[sign]}>
          <td>{!isNote && sign !== "+" && before++}</td>
          <td>{!isNote && sign !== "-" && after++}</td>
          <td>{!isNote && sign}</td>
          <td>
            {isNote ? <Literal text={line} /> : <Highlighted code={line.slice(1)} language={language} />}
          </td>
        </tr>
      );
    });
  return (
    <table className="patch mono">
      <tbody>{rows}</tbody>
    </table>
  );
});

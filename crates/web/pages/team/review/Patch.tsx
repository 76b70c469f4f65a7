// biome-ignore-all lint/suspicious/noArrayIndexKey: a piece of text has no identity but its place

import { memo, useMemo } from "react";
import { Literal } from "../../shared/Literal";
import { Highlighted } from "../text/Code";
import { useReviewTexts } from "../texts/review";
import { type Comment, CommentField, isAt, type Place, setComment, useComments } from "./Comments";

/** A row without a place is a hunk's head, or git's note on a missing line end. */
interface Row {
  text: string;
  place?: Place;
  before?: number;
  after?: number;
}

function rowsOf(patch: string, path: string): Row[] {
  let [before, after] = [0, 0];
  return patch
    .replace(/\n$/, "")
    .split("\n")
    .map((text) => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (hunk || text.startsWith("\\")) return { text };
      const is_removed = text.startsWith("-");
      const place = { path, line: is_removed ? before : after, is_removed, code: text.slice(1) };
      return {
        text,
        place,
        before: text.startsWith("+") ? undefined : before++,
        after: is_removed ? undefined : after++,
      };
    });
}

export function Patch({ conversation, path, patch }: { conversation: string; path: string; patch: string }) {
  const rows = useMemo(() => rowsOf(patch, path), [patch, path]);
  const comments = useComments(conversation);
  return (
    <table className="patch mono">
      <tbody>
        {rows.map((row, index) => (
          <Line
            key={index}
            conversation={conversation}
            row={row}
            comment={comments.find((each) => row.place && isAt(each, row.place))}
          />
        ))}
      </tbody>
    </table>
  );
}

const Line = memo(({ conversation, row, comment }: { conversation: string; row: Row; comment?: Comment }) => {
  const texts = useReviewTexts();
  const { text, place, before, after } = row;
  const sign = text.charAt(0);
  return (
    <>
      <tr className={place ? { "+": "good", "-": "bad" }[sign] : "info"}>
        <td>{before}</td>
        <td>{after}</td>
        <td>
          {place && (
            <button
              type="button"
              aria-label={texts.commentOn(place.line, place.is_removed)}
              onClick={() => setComment(conversation, place, comment?.text ?? "")}
            >
              {sign}
            </button>
          )}
        </td>
        <td>
          {place ? (
            <Highlighted code={text.slice(1)} language={place.path.split(".").at(-1) ?? ""} />
          ) : (
            <Literal text={text} />
          )}
        </td>
      </tr>
      {comment && (
        <tr className="commented">
          <td colSpan={4}>
            <CommentField conversation={conversation} comment={comment} />
          </td>
        </tr>
      )}
    </>
  );
});

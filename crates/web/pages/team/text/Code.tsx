import { memo, type ReactNode, useEffect } from "react";
import { Literal } from "../../shared/Literal";
import { createStore, useStore } from "../../shared/store";
import { CopyButton } from "../parts/controls";
import type { highlighter } from "./grammars";

type Highlighter = typeof highlighter;
type Piece = ReturnType<Highlighter["highlight"]>["children"][number];

/** Grammars are regular expressions, and slow on long input. */
const MAX_HIGHLIGHTED_LENGTH = 20_000;
const VERY_LONG_LINE = /^.{1000}/m;

const loaded = createStore<Highlighter | undefined>(undefined);

function drawn(piece: Piece, place: number): ReactNode {
  if (piece.type === "text") return <Literal key={place} text={piece.value} />;
  if (piece.type !== "element") return null;
  return (
    <span key={place} className={String(piece.properties.className).split(",")[0]}>
      {piece.children.map(drawn)}
    </span>
  );
}

interface CodeProps {
  code: string;
  /** A language's name, or a file's ending. */
  language: string;
}

export const Highlighted = memo(({ code, language }: CodeProps) => {
  const grammars = useStore(loaded);
  useEffect(() => {
    // Without the file, code stays plain.
    if (language && !grammars)
      import("./grammars").then(
        ({ highlighter }) => loaded.set(highlighter),
        () => {},
      );
  }, [language, grammars]);
  const isSmall = code.length <= MAX_HIGHLIGHTED_LENGTH && !VERY_LONG_LINE.test(code);
  if (!isSmall || !grammars?.registered(language)) return <Literal text={code} />;
  return grammars.highlight(language, code).children.map(drawn);
});

export function CodeBlock({ code, language }: CodeProps) {
  return (
    <figure className="code">
      <figcaption>
        <span className="clipped">
          <Literal text={language} />
        </span>
        <CopyButton text={code} />
      </figcaption>
      <pre>
        <code>
          <Highlighted code={code} language={language} />
        </code>
      </pre>
    </figure>
  );
}

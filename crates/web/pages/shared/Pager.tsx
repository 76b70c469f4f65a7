import { useState } from "react";
import { Button } from "./controls";
import { useSharedTexts } from "./texts";

/** The way from the newest page to the one on show. A new `filter` starts again from the newest. */
export function usePages<Cursor = number>(filter: string) {
  const [state, setState] = useState({ filter, cursors: [] as Cursor[] });
  if (state.filter !== filter) setState({ filter, cursors: [] });
  const turnTo = (cursors: Cursor[]) => {
    setState({ filter, cursors });
    scrollTo(0, 0);
  };
  const cursor = state.cursors.at(-1);
  return {
    cursor,
    key: `${filter} ${cursor}`,
    toOlder: (next: Cursor) => turnTo([...state.cursors, next]),
    toNewer: () => turnTo(state.cursors.slice(0, -1)),
  };
}

export function Pager<Cursor>({
  pages,
  next,
}: {
  pages: ReturnType<typeof usePages<Cursor>>;
  next: Cursor | null | undefined;
}) {
  const texts = useSharedTexts();
  if (pages.cursor === undefined && !next) return null;
  return (
    <nav className="pager" aria-label={texts.pages}>
      <Button busy={pages.cursor === undefined} onClick={pages.toNewer}>
        {texts.newer}
      </Button>
      <Button busy={!next || next === pages.cursor} onClick={() => next && pages.toOlder(next)}>
        {texts.older}
      </Button>
    </nav>
  );
}

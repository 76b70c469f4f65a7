import { useState } from "react";
import { Button } from "./controls";
import { useSharedTexts } from "./texts";

/**
 * The way from the newest page to the one on show. A new `filter` starts again from the newest.
 * It is kept with the step of the browser's history, so that Back returns to the same page.
 */
export function usePages<Cursor = number>(filter: string) {
  const [state, setState] = useState<{ filter: string; cursors: Cursor[] }>(
    history.state?.pages ?? { filter, cursors: [] },
  );
  if (state.filter !== filter) setState({ filter, cursors: [] });
  const turnTo = (cursors: Cursor[]) => {
    setState({ filter, cursors });
    history.replaceState({ pages: { filter, cursors } }, "");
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
      <Button data-repeats busy={pages.cursor === undefined} onClick={pages.toNewer}>
        {texts.newer}
      </Button>
      <Button data-repeats busy={!next || next === pages.cursor} onClick={() => next && pages.toOlder(next)}>
        {texts.older}
      </Button>
    </nav>
  );
}

import type { Token } from "marked";
import {
  Fragment,
  type KeyboardEvent,
  type MouseEvent,
  memo,
  type ReactNode,
  useMemo,
  useRef,
  useState,
} from "react";
import { lookUp } from "../../shared/i18n";
import { CopyButton } from "../parts/controls";
import { Lettering, Parsed } from "../text/Markdown";
import { parse } from "../text/tokens";
import { annotate, type Entry } from "./annotations";
import { PlayButton } from "./PlayButton";
import { proseOf, type Span } from "./prose";
import { spokenPart, TIP } from "./spoken";
import { WordCard } from "./WordCard";
import "./coach.css";

/** A message of the coach. Its words are one stop for Tab, and the arrow keys move among them. */
export const Lesson = memo(({ text, data }: { text: string; data: unknown }) => {
  const { tokens, prose, spoken, entries, entryAt, markAt } = useMemo(() => {
    const tokens = parse(text);
    const prose = proseOf(tokens);
    return { tokens, prose, spoken: spokenPart(prose.aloud), ...annotate(prose, data) };
  }, [text, data]);
  const lesson = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState(0);
  const [opened, setOpened] = useState<{ entry: Entry; anchor: HTMLElement }>();

  function visit(number: number, opens: boolean) {
    const [entry, anchor] = [
      entries[number],
      lesson.current?.querySelector<HTMLElement>(`[data-word="${number}"]`),
    ];
    if (!entry || !anchor) return;
    anchor.focus();
    setCurrent(number);
    setOpened(opens ? { entry, anchor } : undefined);
  }

  function onClick({ target }: MouseEvent) {
    const number = Number((target as HTMLElement).dataset.word);
    const isSelecting = getSelection()?.isCollapsed === false;
    if (!isSelecting) visit(number, number !== opened?.entry.number);
  }

  function onKeyDown(event: KeyboardEvent) {
    const isOnWord = "word" in (event.target as HTMLElement).dataset;
    if (!(isOnWord || opened) || event.altKey || event.ctrlKey || event.metaKey) return;
    const steps = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: entries.length - 1 };
    const next = lookUp(steps, event.key);
    if (next !== undefined) visit(next, !!opened);
    else if (event.key === "Escape") visit(current, false);
    else if (isOnWord && (event.key === "Enter" || event.key === " ")) visit(current, true);
    else return;
    event.preventDefault();
  }

  function words(span: Span): ReactNode[] {
    return stretches(entryAt, span).map(({ value: entry, start, end }) => {
      const letters = prose.text.slice(start, end);
      if (!entry) return letters;
      const isOpen = entry.number === opened?.entry.number;
      // Formatting can cut a word in pieces, and the first stands for all.
      const asButton = start === entry.start && {
        role: "button",
        tabIndex: entry.number === current ? 0 : -1,
        "aria-label": end < entry.end ? entry.text : undefined,
        "aria-haspopup": "dialog" as const,
        "aria-expanded": isOpen,
      };
      return (
        <span
          key={start}
          className="word"
          data-word={entry.number}
          data-open={isOpen || undefined}
          {...asButton}
        >
          {letters}
        </span>
      );
    });
  }

  function marked(span: Span): ReactNode[] {
    return stretches(markAt, span).map(({ value: mark, ...stretch }) =>
      mark ? (
        <mark key={stretch.start} className={mark.kind}>
          {words(stretch)}
        </mark>
      ) : (
        <Fragment key={stretch.start}>{words(stretch)}</Fragment>
      ),
    );
  }

  function lettering(leaf: Token): ReactNode {
    return prose.leaves.get(leaf)?.map((run) => {
      const startsTip =
        prose.text.endsWith("\n\n", run.start) && TIP.test(prose.text.slice(run.start, run.start + 12));
      const Tag = run.isBold ? "strong" : "span";
      return (
        <Tag key={`${run.start} ${run.end}`} className={startsTip ? "tip" : undefined}>
          {marked(run)}
        </Tag>
      );
    });
  }

  const mark = opened && markAt[opened.entry.start];
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the words inside it, which are buttons
    <div ref={lesson} className="lesson" onClick={onClick} onKeyDown={onKeyDown}>
      <div lang="en">
        <Lettering value={lettering}>
          <Parsed tokens={tokens} />
        </Lettering>
      </div>
      {opened && (
        <WordCard
          key={opened.entry.number}
          {...opened}
          mark={mark && { kind: mark.kind, text: prose.text.slice(mark.start, mark.end) }}
          onClose={() => visit(current, false)}
          onLeave={() => setOpened(undefined)}
        />
      )}
      <footer>
        {spoken && <PlayButton text={spoken} />}
        <CopyButton text={text} />
      </footer>
    </div>
  );
});

/** The span, cut wherever `values` changes. */
function stretches<T>(values: T[], { start, end }: Span): (Span & { value: T | undefined })[] {
  const found = [];
  for (let from = start, to = start + 1; from < end; to++) {
    if (to < end && values[to] === values[from]) continue;
    found.push({ value: values[from], start: from, end: to });
    from = to;
  }
  return found;
}

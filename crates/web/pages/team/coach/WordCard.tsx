import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { IconButton } from "../parts/controls";
import { Words } from "../text/Words";
import { useCoachTexts } from "../texts/coach";
import type { Card, Entry, Mark } from "./annotations";
import { PlayButton } from "./PlayButton";
import { keyOf } from "./words";

const GAP = 8;

interface WordCardProps {
  entry: Entry;
  /** The word in the message. */
  anchor: HTMLElement;
  mark: { kind: Mark["kind"]; text: string } | undefined;
  /** The focus goes back to the word. */
  onClose: () => void;
  /** The person has turned to something else. */
  onLeave: () => void;
}

export function WordCard({ entry, anchor, mark, onClose, onLeave }: WordCardProps) {
  const texts = useCoachTexts();
  const card = usePopover(anchor, onLeave);
  return (
    <div
      ref={card}
      className="word-card"
      popover="manual"
      role="dialog"
      aria-label={texts.card.title(entry.text)}
      tabIndex={-1}
    >
      <header>
        <h2 lang="en">{entry.text}</h2>
        <PlayButton text={entry.text} />
        <IconButton icon="cross" label={texts.card.close} onClick={onClose} />
      </header>
      {entry.cards.length === 0 && <p className="muted">{texts.card.none}</p>}
      {entry.cards.map((sense) => (
        <Sense key={sense.meaning} card={sense} />
      ))}
      {mark && (
        <footer>
          <span className="muted">{texts.legend[mark.kind]}</span>
          <span lang="en">
            <mark className={mark.kind}>{mark.text}</mark>
          </span>
        </footer>
      )}
    </div>
  );
}

function Sense({ card }: { card: Card }) {
  const texts = useCoachTexts().card;
  const facts: [string, string][] = [
    [texts.syllables, card.syllables.join(" · ")],
    [texts.lemma, keyOf(card.lemma) === keyOf(card.token) ? "" : card.lemma],
    [texts.roots, card.roots],
  ];
  return (
    <section>
      {card.phonetic && (
        <p className="phonetic" lang="en-fonipa">
          <Words text={card.phonetic} />
        </p>
      )}
      <p className="meaning" lang="zh-CN">
        {card.partOfSpeech && (
          <span className="badge info">
            <Words text={card.partOfSpeech} />
          </span>
        )}
        <Words text={card.meaning} />
      </p>
      <dl>
        {facts.map(
          ([name, fact]) =>
            fact && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  <Words text={fact} />
                </dd>
              </div>
            ),
        )}
      </dl>
    </section>
  );
}

/** Shows an element beside `anchor` and gives it the focus, until the person turns away. */
function usePopover(anchor: HTMLElement, onLeave: () => void) {
  const popover = useRef<HTMLDivElement>(null);
  const leave = useEffectEvent(onLeave);

  useLayoutEffect(() => {
    const card = popover.current;
    if (!card) return;
    const life = new AbortController();
    const follow = () => (isInView(anchor) ? place(card, anchor) : leave());
    const resizes = new ResizeObserver(follow);
    card.showPopover();
    place(card, anchor);
    card.focus({ preventScroll: true });
    resizes.observe(card);
    for (const type of ["scroll", "resize"])
      addEventListener(type, follow, { capture: true, signal: life.signal });
    return () => {
      life.abort();
      resizes.disconnect();
    };
  }, [anchor]);

  useEffect(() => {
    const life = new AbortController();
    function onTouch({ target }: Event) {
      const part = (target as Element).closest(".word, .word-card");
      if (!part || !anchor.closest(".lesson")?.contains(part)) leave();
    }
    for (const type of ["pointerdown", "focusin"])
      document.addEventListener(type, onTouch, { signal: life.signal });
    return () => life.abort();
  }, [anchor]);

  return popover;
}

function isInView(anchor: HTMLElement): boolean {
  const [word, view] = [anchor, anchor.closest(".scroller")].map((box) => box?.getBoundingClientRect());
  return !word || !view || (word.bottom > view.top && word.top < view.bottom);
}

/** Below the word if it fits there, and otherwise on the roomier side. */
function place(card: HTMLElement, anchor: HTMLElement) {
  const word = anchor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const [above, below] = [word.top - 2 * GAP, clientHeight - word.bottom - 2 * GAP];
  const isBelow = card.scrollHeight < below || below > above;
  card.style.maxHeight = `${isBelow ? below : above}px`;
  card.style.top = `${isBelow ? word.bottom + GAP : word.top - GAP - card.offsetHeight}px`;
  card.style.left = `${Math.max(GAP, Math.min(word.left - 2 * GAP, clientWidth - card.offsetWidth - GAP))}px`;
}

// biome-ignore-all lint/suspicious/noArrayIndexKey: a piece of text has no identity but its place

import { useEffect, useRef, useState } from "react";
import { Button, Search } from "../../shared/controls";
import { UNCHANGING, useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Empty, Loaded } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import { api } from "../api";
import { TopBar } from "../parts/controls";
import { tamed, Words } from "../text/Words";
import { useTexts } from "../texts";

const FIRST_HITS = 50;
const MOST_HITS = 200;

export function SearchView() {
  const [texts, typed] = [useTexts().search, useStore(route).query.get("q") ?? ""];
  const column = useRef<HTMLDivElement>(null);
  useEffect(() => column.current?.querySelector("input")?.focus(), []);
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
      </TopBar>
      <div className="scroller">
        <div className="column" ref={column}>
          <div className="toolbar">
            <Search label={texts.field} value={typed} onChange={(q) => amendQuery({ q })} />
          </div>
          {/[\p{L}\p{N}]/u.test(typed) ? (
            <Results query={typed} />
          ) : (
            <Empty icon="search" title={texts.hint} />
          )}
        </div>
      </div>
    </>
  );
}

function Results({ query }: { query: string }) {
  const texts = useTexts();
  const [widenedFor, setWidenedFor] = useState<string>();
  const limit = widenedFor === query ? MOST_HITS : FIRST_HITS;
  const found = useResource(`${limit} ${query}`, () => api.search({ query, limit }), UNCHANGING);
  if (found.data?.hits.length === 0 && !found.error) return <Empty icon="search" title={texts.search.none} />;
  return (
    <Loaded from={found}>
      {({ hits, has_more }) => (
        <>
          <div className="panel rows">
            {hits.map(({ conversation, number, title, author, at, excerpt }) => (
              <a
                key={`${conversation} ${number}`}
                className="hit"
                href={linkTo(
                  "chat",
                  number > 0 ? { id: conversation, message: `${number}` } : { id: conversation },
                )}
              >
                <span className="meta">
                  <strong>
                    <Words text={number > 0 ? title || texts.list.untitled : texts.search.byTitle} />
                  </strong>
                  {author && <Words text={author} />}
                  <Ago time={at} />
                </span>
                <Marked text={tamed(excerpt)} query={query} />
              </a>
            ))}
          </div>
          {has_more && (
            <div className="toolbar">
              <span className="muted">{texts.search.more(hits.length)}</span>
              {limit < MOST_HITS && (
                <Button onClick={() => setWidenedFor(query)}>{texts.search.showMore}</Button>
              )}
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

function Marked({ text, query }: { text: string; query: string }) {
  // Letters and digits mean nothing special in a pattern.
  const words = new RegExp(`(${query.match(/[\p{L}\p{N}]+/gu)?.join("|")})`, "iu");
  return (
    <bdi>{text.split(words).map((part, place) => (place % 2 ? <mark key={place}>{part}</mark> : part))}</bdi>
  );
}

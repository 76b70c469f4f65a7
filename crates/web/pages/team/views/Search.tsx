// biome-ignore-all lint/suspicious/noArrayIndexKey: a piece of text has no identity but its place

import { useEffect, useRef } from "react";
import { Search } from "../../shared/controls";
import { useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Empty, Loaded } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import { api } from "../api";
import { TopBar } from "../parts/controls";
import { signals } from "../state/team";
import { tamed, Words } from "../text/Words";
import { useTexts } from "../texts";

const ONCE = { signal: signals.never, pause: 0 };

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
  const hits = useResource(query, () => api.search(query), ONCE);
  if (hits.data?.length === 0 && !hits.error) return <Empty icon="search" title={texts.search.none} />;
  return (
    <Loaded from={hits}>
      {(found) => (
        <div className="panel rows">
          {found.map(({ conversation, number, title, author, at, excerpt }) => (
            <a
              key={`${conversation} ${number}`}
              className="hit"
              href={linkTo("chat", { id: conversation, message: `${number}` })}
            >
              <span className="meta">
                <strong>
                  <Words text={title || texts.list.untitled} />
                </strong>
                <Words text={author} />
                <Ago time={at} />
              </span>
              <Marked text={tamed(excerpt)} query={query} />
            </a>
          ))}
        </div>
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

import { useEffect, useRef } from "react";
import { Search, Select } from "../../shared/controls";
import { Icon } from "../../shared/Icon";
import { translated } from "../../shared/i18n";
import { Literal, spelledOut } from "../../shared/Literal";
import { Pager } from "../../shared/Pager";
import { amendQuery, linkTo, route } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Badge, Empty, Loaded, type Tone } from "../../shared/surfaces";
import { Clock, useTimeFormat } from "../../shared/time";
import type { Schemas } from "../api";
import { Reason } from "../chat/Reason";
import { TopBar } from "../parts/controls";
import { useAgentName, useTeam } from "../state/team";
import { useVerdicts } from "../state/verdicts";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useSettledText } from "../texts/people";
import { useVerdictTexts } from "../texts/verdicts";
import "../styles/verdicts.css";

type Kind = Schemas["VerdictKind"];

const TONES: Record<Kind, Tone> = {
  allowed: "neutral",
  asked: "warn",
  approved: "good",
  refused: "bad",
  denied: "bad",
};

function useKinds(): Record<Kind, string> {
  const { allowed, ...others } = useTexts().run.verdicts;
  return { allowed, asked: useVerdictTexts().asked, ...others };
}

function useComputerNames(): Map<string, string> {
  return new Map(useTeam().computers.map(({ id, name }) => [id, spelledOut(name)]));
}

export function Verdicts() {
  const [texts, { query }, format] = [useVerdictTexts(), useStore(route), useTimeFormat()];
  const { found, pages, isFiltered } = useVerdicts(query);
  const computers = useComputerNames();
  const scroller = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each page opens at its top
  useEffect(() => void scroller.current?.scrollTo(0, 0), [pages.cursor]);
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
      </TopBar>
      <div className="scroller" ref={scroller}>
        <div className="column">
          <Filters query={query} computers={computers} />
          <Loaded from={found}>
            {({ verdicts, next, searched_to }) => (
              <>
                <div className="panel">
                  <div className="rows">
                    {verdicts.map((verdict) => (
                      <Row key={verdict.id} verdict={verdict} computer={computers.get(verdict.computer)} />
                    ))}
                  </div>
                  {verdicts.length === 0 && (
                    <Empty
                      icon={isFiltered ? "search" : "shield"}
                      title={isFiltered ? texts.none : texts.empty}
                      hint={isFiltered ? undefined : texts.emptyHint}
                    />
                  )}
                  {searched_to && (
                    <p className="padded muted">{texts.searchedTo(format(searched_to, "full"))}</p>
                  )}
                  <Pager pages={pages} next={next} />
                </div>
              </>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}

function Filters({ query, computers }: { query: URLSearchParams; computers: Map<string, string> }) {
  const [texts, kinds, { agents }] = [useVerdictTexts(), useKinds(), useTeam()];
  const bound = (name: string) => ({
    value: query.get(name) ?? "",
    onChange: (value: string) => amendQuery({ [name]: value }),
  });
  const select = (name: string, label: string, options: Record<string, string>) => (
    <Select label={label} options={options} {...bound(name)} />
  );
  const time = (name: "since" | "until") => (
    <label className="field">
      {texts[name]}
      <input
        type="datetime-local"
        value={bound(name).value}
        onChange={(event) => bound(name).onChange(event.target.value)}
      />
    </label>
  );
  const agentNames = Object.fromEntries(agents.map(({ id, name }) => [id, spelledOut(name)]));
  return (
    <>
      <div className="toolbar verdict-filters">
        <Search label={texts.field} {...bound("q")} />
        {select("kind", texts.kind, { "": texts.anyKind, ...kinds })}
        {select("computer", texts.computer, { "": texts.anyComputer, ...Object.fromEntries(computers) })}
        {select("agent", texts.agent, { "": texts.anyAgent, ...agentNames })}
        {select("period", texts.time, texts.periods)}
      </div>
      {query.get("period") === "custom" && (
        <div className="pair">
          {time("since")}
          {time("until")}
        </div>
      )}
    </>
  );
}

function Row({ verdict, computer }: { verdict: Schemas["VerdictEntry"]; computer: string | undefined }) {
  const { kind, tool, input, reason, rules, settled, at, agent, conversation, after_message } = verdict;
  const [texts, { list }, kinds] = [useVerdictTexts(), useTexts(), useKinds()];
  const [nameOf, settledText, format] = [useAgentName(), useSettledText(), useTimeFormat()];
  const title = useTeam().conversations.find(({ id }) => id === conversation)?.title;
  const isPrompt = tool === "prompt" && !input;
  return (
    <article className="verdict">
      <Badge tone={TONES[kind]}>{kinds[kind]}</Badge>
      {isPrompt ? (
        <p>{texts.prompt}</p>
      ) : (
        <code>
          <Literal text={input || tool} />
        </code>
      )}
      {reason && (
        <p className="muted">
          <Reason reason={translated(reason, verdict.zh)} input={input} />
        </p>
      )}
      <p className="meta">
        {settled && (
          <span title={format(settled.at, "full")}>
            <strong>
              <Words text={settledText(settled)} />
            </strong>
            {settled.reason && <Words text={`: ${settled.reason}`} />}
          </span>
        )}
        <Clock time={at} />
        <Words text={nameOf(agent)} />
        <span className="with-icon">
          <Icon name="computer" />
          {computer}
        </span>
        {input && <Literal text={tool} />}
        {rules.length > 0 && <Literal text={rules.join(", ")} />}
        <a className="clipped" href={linkTo("chat", { id: conversation, message: `${after_message}` })}>
          <Words text={title || list.untitled} />
        </a>
      </p>
    </article>
  );
}

import { linkTo } from "../../shared/route";
import { useStore } from "../../shared/store";
import { Empty, Notice } from "../../shared/surfaces";
import { useSharedTexts } from "../../shared/texts";
import { TopBar } from "../parts/controls";
import { useHostTexts } from "../texts/host";
import { DecisionCard } from "./DecisionCard";
import { decisions, useWaitingDecisions } from "./state";

export function Decisions() {
  const [texts, shared] = [useHostTexts().decisions, useSharedTexts()];
  const [all, waiting] = [useStore(decisions), useWaitingDecisions()];
  const earlier = all?.filter((decision) => !waiting.includes(decision)).toReversed() ?? [];
  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
      </TopBar>
      <div className="scroller">
        <div className="column">
          {!all && <p className="loading muted">{shared.loading}</p>}
          {all?.length === 0 && <Empty icon="shield" title={texts.empty} hint={texts.emptyHint} />}
          {waiting.map((decision) => (
            <DecisionCard key={decision.id} decision={decision} />
          ))}
          {earlier.length > 0 && <h2>{texts.earlier}</h2>}
          {earlier.map((decision) => (
            <DecisionCard key={decision.id} decision={decision} />
          ))}
        </div>
      </div>
    </>
  );
}

/** On top of every other view, for as long as a decision waits. */
export function DecisionsNotice({ count }: { count: number }) {
  const texts = useHostTexts().decisions;
  return (
    <Notice tone="warn" icon="shield">
      <p>
        {texts.waiting(count)} <a href={linkTo("decisions")}>{texts.show}</a>
      </p>
    </Notice>
  );
}

import { Icon } from "../../shared/Icon";
import { Literal, Prose, Sentence } from "../../shared/Literal";
import type { Effect } from "../api";
import { useRuleTitle } from "../overall";
import { useTexts } from "../texts";

export const VERDICTS = {
  allow: { tone: "good", icon: "check" },
  ask: { tone: "warn", icon: "warning" },
  deny: { tone: "bad", icon: "stop" },
} as const;

export function isObjection(effect: Effect): boolean {
  return effect.verdict !== "allow";
}

/** What a call would do, by the rule that cares. If no effect says why it was stopped, the `reason` does. */
export function Effects({ effects, reason }: { effects: Effect[]; reason?: string | null }) {
  const ruleTitle = useRuleTitle();
  const groups = new Map(effects.map((effect) => [`${effect.verdict} ${effect.rule}`, effect]));
  return (
    <>
      {reason && !effects.some(isObjection) && (
        <p>
          <Sentence text={reason} />
        </p>
      )}
      {Array.from(groups, ([key, { verdict, rule }]) => (
        <div key={key} className={`effects ${VERDICTS[verdict].tone}`}>
          <Icon name={VERDICTS[verdict].icon} />
          <div>
            {rule && (
              <b title={rule}>
                <Literal text={ruleTitle(rule)} />
              </b>
            )}
            <Summaries
              effects={effects.filter((effect) => effect.verdict === verdict && effect.rule === rule)}
            />
          </div>
        </div>
      ))}
    </>
  );
}

export function Summaries({ effects }: { effects: Effect[] }) {
  return Array.from(new Set(effects.map(({ summary }) => summary)), (summary) => (
    <p key={summary}>
      <Sentence text={summary} />
    </p>
  ));
}

export function SaferWay({ effects }: { effects: Effect[] }) {
  const texts = useTexts().entry;
  const safer = (effects.find(({ verdict }) => verdict === "deny") ?? effects.find(isObjection))?.safer;
  if (!safer) return null;
  return (
    <p className="muted">
      <b className="lead">{texts.safer}</b> <Prose text={safer} />
    </p>
  );
}

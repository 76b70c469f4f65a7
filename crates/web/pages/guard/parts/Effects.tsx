import { Icon } from "../../shared/Icon";
import { Literal, Prose } from "../../shared/Literal";
import type { Effect } from "../api";
import { useTexts } from "../texts";
import { useRuleTitle } from "../texts/rules";

export const VERDICTS = {
  allow: { tone: "good", icon: "check" },
  ask: { tone: "warn", icon: "warning" },
  deny: { tone: "bad", icon: "stop" },
} as const;

export function isObjection(effect: Effect): boolean {
  return effect.verdict !== "allow";
}

/** What a call would do. If no effect says why it was stopped, the `reason` does. */
export function Effects({ effects, reason }: { effects: Effect[]; reason?: string | null }) {
  const ruleTitle = useRuleTitle();
  const distinct = new Map(effects.map((effect) => [`${effect.rule} ${effect.summary}`, effect]));
  return (
    <>
      {reason && !effects.some(isObjection) && (
        <p>
          <Prose text={reason} />
        </p>
      )}
      {distinct.size > 0 && (
        <ul className="effects">
          {Array.from(distinct, ([key, { verdict, summary, rule }]) => (
            <li key={key} className={VERDICTS[verdict].tone}>
              <Icon name={VERDICTS[verdict].icon} />
              <p>
                <span className="sentence" lang="en">
                  <Prose text={summary.charAt(0).toUpperCase() + summary.slice(1)} />
                </span>
                {rule && (
                  <span className="rule" title={rule}>
                    <Literal text={ruleTitle(rule)} />
                  </span>
                )}
              </p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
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

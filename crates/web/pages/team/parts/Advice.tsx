import type { ReactNode } from "react";
import { Icon } from "../../shared/Icon";
import { type Translations, translated } from "../../shared/i18n";
import { Literal, Sentence } from "../../shared/Literal";
import type { Schemas } from "../api";
import { useTexts } from "../texts";

export function Actions({ actions, zh }: { actions: string[]; zh: Translations | undefined }) {
  return (
    <ul className="actions">
      {actions.map((action) => (
        <li key={action}>
          <Sentence text={action} zh={zh} />
        </li>
      ))}
    </ul>
  );
}

/** Why a turn failed, and what to do about it. */
export function Advice({ failure, children }: { failure: Schemas["Failure"]; children?: ReactNode }) {
  const texts = useTexts().failure;
  return (
    <div className="advice bad">
      <strong className="with-icon">
        <Icon name="warning" />
        {texts.categories[failure.category]}
      </strong>
      <p>
        <Sentence text={failure.summary} zh={failure.zh} />
      </p>
      <Actions actions={failure.actions} zh={failure.zh} />
      {failure.detail && (
        <details>
          <summary className="muted">{texts.detail}</summary>
          <pre className="block">
            <Literal text={translated(failure.detail, failure.zh)} />
          </pre>
        </details>
      )}
      {children}
    </div>
  );
}

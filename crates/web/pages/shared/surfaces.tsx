import { type ReactNode, useId } from "react";
import { Button } from "./controls";
import { HttpError } from "./http";
import { Icon, type IconName } from "./Icon";
import { Prose, Sentence } from "./Literal";
import { type Resource, UnsentError } from "./resource";
import { useSharedTexts } from "./texts";

export type Tone = "neutral" | "good" | "warn" | "bad" | "info";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Heading({
  title,
  hint,
  children,
}: {
  title: ReactNode;
  hint?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <header className="heading">
      <div>
        <h1>{title}</h1>
        {hint && <p className="muted">{hint}</p>}
      </div>
      {children}
    </header>
  );
}

export function Panel({
  title,
  action,
  children,
}: {
  title?: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className="panel" aria-labelledby={title && id}>
      {title && (
        <header>
          <h2 id={id}>{title}</h2>
          {action}
        </header>
      )}
      {children}
    </section>
  );
}

export function Notice({ tone, icon, children }: { tone: Tone; icon: IconName; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={icon} />
      {children}
    </div>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  hint?: string;
  children?: ReactNode;
}

export function Empty({ icon, title, hint, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {hint && (
        <p className="muted">
          <Prose text={hint} />
        </p>
      )}
      {children}
    </div>
  );
}

/** Why a request failed. */
export function Failure({ error, children }: { error: Error; children?: ReactNode }) {
  const texts = useSharedTexts();
  const silence = error instanceof UnsentError ? texts.unsent : texts.unreachable;
  return (
    <Notice tone="bad" icon="warning">
      <p>{error instanceof HttpError ? <Sentence text={error.message} /> : silence}</p>
      {children}
    </Notice>
  );
}

/** Shows the data once it is there, and until then why it is not. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (data: T) => ReactNode }) {
  const texts = useSharedTexts();
  const { data, error, reload } = from;
  const retry = <Button onClick={reload}>{texts.retry}</Button>;
  // While the server is away, old data is better than none, and the page says elsewhere that it is.
  if (error && !(error instanceof HttpError) && data === undefined) {
    return <Empty icon="plug" title={texts.unreachable} />;
  }
  return (
    <>
      {error instanceof HttpError && <Failure error={error}>{retry}</Failure>}
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <p className="loading muted" role="status">
          {texts.loading}
        </p>
      )}
    </>
  );
}

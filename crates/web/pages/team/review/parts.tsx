import "./review.css";
import { Icon } from "../../shared/Icon";
import { Literal } from "../../shared/Literal";
import type { Conversation, Schemas } from "../api";
import { duration } from "../text/units";
import { useTexts } from "../texts";
import { useReviewTexts } from "../texts/review";

export function Counts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="counts mono">
      {additions > 0 && <span className="good">+{additions}</span>}{" "}
      {deletions > 0 && <span className="bad">−{deletions}</span>}
    </span>
  );
}

export function CheckMark({ check: { status, is_outdated } }: { check: Schemas["Check"] }) {
  const texts = useReviewTexts();
  const [tone, icon] =
    status !== "passed"
      ? (["bad", "cross"] as const)
      : is_outdated
        ? (["warn", "warning"] as const)
        : (["good", "check"] as const);
  return (
    <span className={`with-icon check-mark ${tone}`}>
      <Icon name={icon} />
      {is_outdated && status !== "not_run" ? texts.outdated(texts.checks[status]) : texts.checks[status]}
    </span>
  );
}

/** The last check. A diff knows better than the list whether the work has changed since. */
export function checkOf({ progress }: Conversation, diff: Schemas["Diff"]): Schemas["Check"] | undefined {
  return progress.check ? { ...progress.check, is_outdated: !diff.is_checked } : undefined;
}

export function CheckResult({ check }: { check: Schemas["Check"] }) {
  return (
    <details className="panel check" open={check.status !== "passed"}>
      <summary>
        <Icon name="chevron" />
        <CheckMark check={check} />
        <code className="clipped">
          <Literal text={check.command} />
        </code>
        <span className="muted">{duration(check.duration_ms)}</span>
      </summary>
      {check.output && (
        <pre className="block mono">
          <Literal text={check.output} />
        </pre>
      )}
    </details>
  );
}

/** The address is what a program on some computer printed, so only a web address becomes a link. */
export function PullRequestLink({ url }: { url: string }) {
  return (
    <a href={/^https?:\/\//.test(url) ? url : undefined} target="_blank" rel="noreferrer">
      <Literal text={url} />
    </a>
  );
}

export function useExplanation(): (obstacle: Schemas["Obstacle"]) => string {
  const { obstacles } = useTexts().changes;
  return (obstacle) => {
    switch (obstacle.type) {
      case "other_branch":
        return obstacles.other_branch(obstacle.now, obstacle.then);
      case "conflict":
        return obstacles.conflict(obstacle.into);
      case "rewritten":
        return obstacles.rewritten(obstacle.into, obstacle.base.slice(0, 12));
      case "replayed":
        return obstacles.replayed(obstacle.commit.slice(0, 12));
      case "off_branch":
      case "filtered":
        return obstacles[obstacle.type](obstacle.branch);
      default:
        return obstacles[obstacle.type];
    }
  };
}

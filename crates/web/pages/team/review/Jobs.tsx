// The morning's view: how each job stands, what it took, and what needs the person.

import { useEffect } from "react";
import { sum } from "../../shared/Chart";
import { Button, Segments } from "../../shared/controls";
import { HttpError } from "../../shared/http";
import { Literal, Prose, Sentence } from "../../shared/Literal";
import { useAction, useResource } from "../../shared/resource";
import { amendQuery, linkTo, route } from "../../shared/route";
import { createSignal, useStore } from "../../shared/store";
import { Badge, Empty, Failure, Loaded, Panel, type Tone } from "../../shared/surfaces";
import { HOUR, MINUTE, SECOND, useTimeFormat } from "../../shared/time";
import { api, CONFLICT, type Schemas } from "../api";
import { Blocker } from "../parts/Blocker";
import { TopBar } from "../parts/controls";
import { useRefresh } from "../state/refresh";
import { onChange, signals, useAgentName } from "../state/team";
import { compact, folderName } from "../text/units";
import { Words } from "../text/Words";
import { useTexts } from "../texts";
import { useReviewTexts } from "../texts/review";
import { CheckMark, Counts, PullRequestLink, useExplanation } from "./parts";

type Job = Schemas["JobSummary"];

const GROUPS = ["needs_you", "to_review", "in_progress", "finished"] as const;
const TONES: Partial<Record<Job["status"], Tone>> = {
  needs_approval: "warn",
  blocked: "warn",
  failed: "bad",
  check_failed: "bad",
  ready: "good",
  running: "info",
  checking: "info",
};
/** For these the chat says more than the diff. */
const IN_CHAT: Job["status"][] = ["needs_approval", "failed", "running", "paused", "queued"];
/** In millionths of a dollar. */
const CENT = 10_000;
const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const jobChanged = createSignal();

export function Jobs() {
  const texts = useReviewTexts();
  const scope = useStore(route).query.get("scope") === "all" ? "all" : "current";
  const list = useResource(scope, () => api.jobs({ all: scope === "all", measure: false }), {
    signal: jobChanged,
    pause: SECOND / 2,
  });
  // Measuring is slow, so the list does not wait for it. The stream tells of what it finds.
  const measuring = useResource("measure", () => api.jobs({ all: false, measure: true }), {
    signal: signals.files,
    pause: 5 * SECOND,
  });
  useRefresh(measuring, MINUTE);
  useRefresh(list, MINUTE);
  useEffect(() => {
    const life = new AbortController();
    onChange(({ type }) => /^(conversation|card|computer)/.test(type) && jobChanged.fire(), life.signal);
    return () => life.abort();
  }, []);

  return (
    <>
      <TopBar>
        <h1>{texts.title}</h1>
      </TopBar>
      <div className="scroller">
        <div className="column jobs">
          <Loaded from={list}>
            {({ jobs }) => (
              <>
                <div className="heading">
                  <p className="meta">
                    <strong>{texts.jobs(jobs.length)}</strong>
                    <Spent jobs={jobs} />
                  </p>
                  <Segments
                    label={texts.scope}
                    options={texts.scopes}
                    value={scope}
                    onChange={(scope) => amendQuery({ scope })}
                  />
                </div>
                {jobs.length === 0 && <Empty icon="branch" title={texts.empty} hint={texts.emptyHint} />}
                {GROUPS.map((group) => (
                  <Group
                    key={group}
                    title={texts.groups[group]}
                    jobs={jobs.filter((job) => job.group === group)}
                  />
                ))}
              </>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}

function Group({ title, jobs }: { title: string; jobs: Job[] }) {
  if (jobs.length === 0) return null;
  return (
    <Panel title={title} action={<span className="muted">{jobs.length}</span>}>
      <ul className="rows">
        {jobs.map((job) => (
          <Row key={job.id} job={job} />
        ))}
      </ul>
    </Panel>
  );
}

function Row({ job }: { job: Job }) {
  const [texts, { list, names }, nameOf, action] = [
    useReviewTexts(),
    useTexts(),
    useAgentName(),
    useAction(),
  ];
  const { id, status, workspace, progress, review } = job;
  async function restore() {
    const answer = await api.review(id, { type: "restore" });
    if (answer.type === "refused") throw new HttpError(CONFLICT, answer.reason);
  }
  return (
    <li className="job">
      <a href={linkTo("chat", { id, tab: IN_CHAT.includes(status) ? "chat" : "changes" })}>
        <Words text={job.title || list.untitled} />
      </a>
      <Badge tone={TONES[status]}>{texts.statuses[status]}</Badge>
      <p className="meta">
        <span>
          <Words text={names(job.agents.map(nameOf))} /> · <Literal text={folderName(workspace ?? "")} />
        </span>
        {review.size && review.size.files > 0 && (
          <span>
            {texts.files(review.size.files)}
            <Counts {...review.size} />
          </span>
        )}
        {progress.check && status !== "check_failed" && <CheckMark check={progress.check} />}
        <Spent jobs={[job]} />
      </p>
      {job.group === "in_progress" && (
        <Button
          kind="quiet"
          icon="square"
          busy={action.isBusy}
          onClick={() => action.run(() => api.stop(id))}
        >
          {texts.stop}
        </Button>
      )}
      {status === "discarded" && (
        <Button kind="quiet" icon="undo" busy={action.isBusy} onClick={() => action.run(restore)}>
          {texts.undo}
        </Button>
      )}
      <p className="why">
        <Remark job={job} />
      </p>
      {action.error && <Failure error={action.error} />}
    </li>
  );
}

/** What it needs from the person, or waits for. */
function Remark({ job: { status, blocker, failure, zh, progress, review } }: { job: Job }) {
  const [texts, explain, format] = [useReviewTexts(), useExplanation(), useTimeFormat()];
  switch (status) {
    case "failed":
      return <Sentence text={failure?.split("\n")[0] ?? ""} zh={zh} />;
    case "check_failed":
      return (
        <code>
          <Literal text={progress.check?.command ?? ""} />
        </code>
      );
    case "blocked":
      return review.obstacle && <Prose text={explain(review.obstacle)} />;
    case "paused":
      return progress.resumes_at && texts.resumesAt(format(progress.resumes_at, "dayAndMinute"));
    case "queued":
      return blocker && <Blocker blocker={blocker} />;
    case "published":
      return review.pull_request && <PullRequestLink url={review.pull_request} />;
    default:
      return null;
  }
}

/** The time, tokens and cost of the turns that have ended. */
function Spent({ jobs }: { jobs: Job[] }) {
  const texts = useReviewTexts();
  const total = (part: (progress: Job["progress"]) => number) =>
    sum(jobs.map(({ progress }) => part(progress)));
  const [time, cost] = [
    total(({ worked_ms }) => worked_ms),
    total(({ cost_micro_usd }) => cost_micro_usd ?? 0),
  ];
  const tokens = total(({ usage }) => usage.input_tokens + usage.output_tokens);
  const [hours, minutes] = [Math.floor(time / HOUR), Math.floor((time % HOUR) / MINUTE)];
  return (
    <>
      {time > 0 && <span>{texts.time(hours, minutes, Math.floor((time % MINUTE) / SECOND))}</span>}
      {tokens > 0 && <span>{texts.tokens(compact(tokens))}</span>}
      {cost > 0 && <span>{cost < CENT ? "<$0.01" : DOLLARS.format(cost / CENT / 100)}</span>}
    </>
  );
}

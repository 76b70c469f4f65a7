import type { Message, Run } from "../api";
import { firstIn, type Timeline } from "../state/timeline";
import { isLive } from "./RunCard";

export type Entry = { key: string; at: string; turn: string | undefined } & (
  | { message: Message }
  | { run: Run }
);

function turnOf({ author, run }: Message): string | undefined {
  const isAgents = author.type === "agent" || (author.type === "system" && author.notice.type === "failed");
  return (isAgents && run) || undefined;
}

/** Messages, each followed by the turns that began after it. The running turn stays last, in sight. */
export function entriesOf(timeline: Timeline, hasTheEnd: boolean): Entry[] {
  const runs = timeline.runs.toSorted(
    (one, other) => Date.parse(one.started_at) - Date.parse(other.started_at),
  );
  const ofRun = (run: Run) => ({ key: `run ${run.id}`, at: run.started_at, turn: run.id, run });
  const endedAfter = (number: number) =>
    runs.filter((run) => run.after_message === number && !isLive(run)).map(ofRun);
  return [
    ...(firstIn(timeline) === 1 ? endedAfter(0) : []),
    ...timeline.messages.flatMap((message) => [
      { key: `message ${message.id}`, at: message.at, turn: turnOf(message), message },
      ...endedAfter(message.number),
    ]),
    ...(hasTheEnd ? runs.filter(isLive).map(ofRun) : []),
  ];
}

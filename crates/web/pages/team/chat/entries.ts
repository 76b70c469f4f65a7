import type { Message, Run } from "../api";
import { firstIn, type Timeline } from "../state/timeline";
import { isLive } from "./RunCard";

type Item = { key: string; at: string } & ({ message: Message } | { run: Run });

/** It `continues` if what is above it is from the same turn, the server's notes aside. */
export type Entry = Item & { continues: boolean };

/** Messages, each followed by the turns that began after it. The running turn stays last, in sight. */
export function entriesOf(timeline: Timeline, hasTheEnd: boolean): Entry[] {
  const runs = timeline.runs.toSorted(
    (one, other) => Date.parse(one.started_at) - Date.parse(other.started_at),
  );
  const ofRun = (run: Run) => ({ key: `run ${run.id}`, at: run.started_at, run });
  const endedAfter = (number: number) =>
    runs.filter((run) => run.after_message === number && !isLive(run)).map(ofRun);
  const items: Item[] = [
    ...(firstIn(timeline) === 1 ? endedAfter(0) : []),
    ...timeline.messages.flatMap((message) => [
      { key: `message ${message.id}`, at: message.at, message },
      ...endedAfter(message.number),
    ]),
    ...(hasTheEnd ? runs.filter(isLive).map(ofRun) : []),
  ];

  let turnAbove: string | null | undefined;
  return items.map((item) => {
    if ("message" in item && isNote(item.message)) return { ...item, continues: false };
    const turn = "run" in item ? item.run.id : item.message.run;
    const continues = !!turn && turn === turnAbove;
    turnAbove = turn;
    return { ...item, continues };
  });
}

function isNote({ author }: Message): boolean {
  return author.type === "system" && author.notice.type !== "failed";
}

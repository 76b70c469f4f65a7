import { Chart as Bars, type Measure, sum } from "../../shared/Chart";
import { DAY, SECOND, useTimeFormat } from "../../shared/time";
import type { Series } from "../api";
import { useTexts } from "../texts";

type Bucket = Series["buckets"][number];
type Decision = Exclude<keyof Bucket, "start">;

/** Each lane has its own scale, or the few stopped calls would vanish beside the allowed ones. */
const LANES: Decision[][] = [
  ["defer", "block"],
  ["modify", "allow"],
];

const COLOURS: Record<Decision, string> = {
  allow: "var(--edge)",
  modify: "var(--info)",
  defer: "var(--warn-fill)",
  block: "var(--bad-fill)",
};

export function total(buckets: Bucket[], decisions: Decision[] = LANES.flat()): number {
  return sum(buckets.flatMap((bucket) => decisions.map((decision) => bucket[decision])));
}

export function Chart({ series: { buckets, bucket_seconds } }: { series: Series }) {
  const [texts, format] = [useTexts(), useTimeFormat()];
  const tickStyle = buckets.length * bucket_seconds * SECOND > 2 * DAY ? "day" : "minute";
  const isShown = (decision: Decision) => decision !== "modify" || total(buckets, [decision]) > 0;
  const measure = (decision: Decision): Measure => ({
    id: decision,
    name: texts.decisions[decision],
    colour: COLOURS[decision],
    values: buckets.map((bucket) => bucket[decision]),
  });
  return (
    <Bars
      label={texts.overview.chart}
      periods={buckets.map(({ start }) => ({
        name: format(start, "dayAndMinute"),
        tick: format(start, tickStyle),
      }))}
      lanes={LANES.map((lane) => lane.filter(isShown).map(measure))}
    />
  );
}

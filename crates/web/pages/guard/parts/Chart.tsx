import { useState } from "react";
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

export function total(buckets: Bucket[], decisions: Decision[] = LANES.flat()): number {
  return buckets
    .flatMap((bucket) => decisions.map((decision) => bucket[decision]))
    .reduce((sum, count) => sum + count, 0);
}

export function Chart({ series: { buckets, bucket_seconds } }: { series: Series }) {
  const [texts, format] = [useTexts(), useTimeFormat()];
  const [pointedAt, setPointedAt] = useState<string>();
  const pointed = buckets.find(({ start }) => start === pointedAt);
  const tickStyle = buckets.length * bucket_seconds * SECOND > 2 * DAY ? "day" : "minute";
  const ticks = [0, 1, 2, 3].flatMap((quarter) => buckets[Math.floor((quarter * buckets.length) / 4)] ?? []);
  const legend = LANES.flat().filter((decision) => decision !== "modify" || total(buckets, [decision]) > 0);

  return (
    <figure className="chart padded" onPointerLeave={() => setPointedAt(undefined)}>
      <figcaption className="meta">
        {legend.map((decision) => (
          <span key={decision} className="with-icon">
            <i className="swatch" data-decision={decision} />
            {texts.decisions[decision]}{" "}
            <b>{total(pointed ? [pointed] : buckets, [decision]).toLocaleString()}</b>
          </span>
        ))}
      </figcaption>
      {LANES.map((lane) => {
        const peak = Math.max(1, ...buckets.map((bucket) => total([bucket], lane)));
        return (
          <div key={lane.join()} className="lane" aria-hidden="true">
            <small>{peak.toLocaleString()}</small>
            {buckets.map((bucket) => (
              <div
                key={bucket.start}
                data-pointed={bucket === pointed}
                onPointerEnter={() => setPointedAt(bucket.start)}
              >
                {lane.map(
                  (decision) =>
                    bucket[decision] > 0 && (
                      <i
                        key={decision}
                        data-decision={decision}
                        style={{ height: `${(100 * bucket[decision]) / peak}%` }}
                      />
                    ),
                )}
              </div>
            ))}
          </div>
        );
      })}
      <div className="ticks" aria-hidden="true">
        {pointed ? (
          <b>{format(pointed.start, "dayAndMinute")}</b>
        ) : (
          ticks.map(({ start }) => <span key={start}>{format(start, tickStyle)}</span>)
        )}
      </div>
    </figure>
  );
}

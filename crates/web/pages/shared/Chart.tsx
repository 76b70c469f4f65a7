import "./styles/chart.css";
import { useState } from "react";

/** One colour in the bars. */
export interface Measure {
  id: string;
  name: string;
  colour: string;
  /** One for each period. */
  values: number[];
}

export interface Period {
  name: string;
  /** Its shorter name on the axis. */
  tick: string;
}

interface ChartProps {
  label: string;
  periods: Period[];
  /** The measures of a lane are stacked, and each lane has its own scale. */
  lanes: Measure[][];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

const TICKS = 4;
const PEAK = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Bars over time. The legend gives totals, or the period that the pointer or the arrow keys are on. */
export function Chart({ label, periods, lanes }: ChartProps) {
  const [pointed, setPointed] = useState<number>();
  const measures = lanes.flat();
  const place = Math.min(pointed ?? Number.POSITIVE_INFINITY, periods.length - 1);
  const valueAt = ({ values }: Measure, index: number) => values[index] ?? 0;
  const spoken = measures.map((measure) => `${measure.name} ${valueAt(measure, place).toLocaleString()}`);
  const stride = Math.ceil(periods.length / TICKS);

  return (
    <figure className="chart padded" onPointerLeave={() => setPointed(undefined)}>
      <figcaption className="meta">
        {measures.map((measure) => (
          <span key={measure.id} className="with-icon">
            <i className="swatch" style={{ background: measure.colour }} />
            <bdi>{measure.name}</bdi>{" "}
            <b>{(pointed === undefined ? sum(measure.values) : valueAt(measure, place)).toLocaleString()}</b>
          </span>
        ))}
      </figcaption>
      <input
        type="range"
        className="spoken"
        aria-label={label}
        aria-valuetext={`${periods[place]?.name}: ${spoken.join(", ")}`}
        max={periods.length - 1}
        value={place}
        onFocus={() => setPointed(place)}
        onChange={(event) => setPointed(event.target.valueAsNumber)}
        onBlur={() => setPointed(undefined)}
      />
      {lanes.map((lane) => {
        const heights = periods.map((_, index) => sum(lane.map((measure) => valueAt(measure, index))));
        const peak = Math.max(1, ...heights);
        return (
          <div key={lane.map(({ id }) => id).join()} className="lane" aria-hidden="true">
            <small>{PEAK.format(peak)}</small>
            {[...periods.keys()].map((index) => (
              <div key={index} data-pointed={index === pointed} onPointerEnter={() => setPointed(index)}>
                {lane
                  .filter((measure) => valueAt(measure, index) > 0)
                  .map((measure) => (
                    <i
                      key={measure.id}
                      style={{
                        background: measure.colour,
                        height: `${(100 * valueAt(measure, index)) / peak}%`,
                      }}
                    />
                  ))}
              </div>
            ))}
          </div>
        );
      })}
      <div className="ticks" aria-hidden="true">
        {pointed === undefined ? (
          [...periods.keys()]
            .filter((index) => index % stride === 0)
            .map((index) => (
              <span key={index} style={{ flexGrow: Math.min(stride, periods.length - index) }}>
                {periods[index]?.tick}
              </span>
            ))
        ) : (
          <b>{periods[place]?.name}</b>
        )}
      </div>
    </figure>
  );
}

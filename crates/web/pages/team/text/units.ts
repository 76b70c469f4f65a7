import { minutesAndSeconds, SECOND } from "../../shared/time";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** "12.4K" */
export function compact(count: number): string {
  return COMPACT.format(count);
}

export function duration(milliseconds: number): string {
  if (milliseconds < SECOND) return `${Math.max(0, milliseconds)} ms`;
  const seconds = milliseconds / SECOND;
  return seconds < 60
    ? `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`
    : minutesAndSeconds(milliseconds);
}

export function folderName(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}

import { useEffect, useState } from "react";
import { language } from "./i18n";
import { useStore } from "./store";
import { useSharedTexts } from "./texts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const STYLES = {
  clock: { timeStyle: "medium" },
  minute: { timeStyle: "short" },
  day: { month: "short", day: "numeric" },
  dayAndMinute: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
  full: { dateStyle: "medium", timeStyle: "medium" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

// Making a formatter costs far more than using one, and a list formats hundreds of times.
const formatters = new Map<string, Intl.DateTimeFormat>();
const relativeFormatters = new Map<string, Intl.RelativeTimeFormat>();

export function useTimeFormat(): (time: string | number, style: keyof typeof STYLES) => string {
  const locale = useStore(language);
  return (time, style) => {
    const key = `${locale} ${style}`;
    const formatter =
      formatters.get(key) ?? new Intl.DateTimeFormat(locale, { ...STYLES[style], hourCycle: "h23" });
    formatters.set(key, formatter);
    return formatter.format(new Date(time));
  };
}

/** The time, with a new render every `interval` milliseconds. */
export function useNow(interval: number): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return Date.now();
}

/** The time of day, with the date unless it is today's. */
export function Clock({ time }: { time: string }) {
  const format = useTimeFormat();
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  return (
    <time dateTime={time} title={format(time, "full")}>
      {format(time, isToday ? "clock" : "dayAndMinute")}
    </time>
  );
}

export function Ago({ time }: { time: string }) {
  const [texts, format, locale] = [useSharedTexts(), useTimeFormat(), useStore(language)];
  const age = useNow(MINUTE / 2) - Date.parse(time);
  const units = [
    ["day", DAY],
    ["hour", HOUR],
    ["minute", MINUTE],
  ] as const;
  const unit = units.find(([, length]) => age >= length);
  const relative = relativeFormatters.get(locale) ?? new Intl.RelativeTimeFormat(locale, { style: "narrow" });
  relativeFormatters.set(locale, relative);
  return (
    <time dateTime={time} title={format(time, "full")}>
      {unit ? relative.format(-Math.floor(age / unit[1]), unit[0]) : texts.justNow}
    </time>
  );
}

/** "1:05" */
export function minutesAndSeconds(milliseconds: number): string {
  const seconds = Math.max(0, Math.ceil(milliseconds / SECOND));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

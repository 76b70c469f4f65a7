// Times in a named time zone. Each function throws a RangeError for a zone that the browser does not know.

export const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function isZone(timeZone: string): boolean {
  try {
    return !!new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    return false;
  }
}

/** What a clock there shows, as a `datetime-local` field holds it. */
export function wallTime(instant: number, timeZone: string): string {
  // Swedish writes dates as ISO 8601 does.
  const style = { timeZone, dateStyle: "short", timeStyle: "short" } as const;
  return new Date(instant).toLocaleString("sv-SE", style).replace(" ", "T");
}

export function instantOf(wall: string, timeZone: string): Date {
  const offsetAt = (instant: number) => Date.parse(`${wallTime(instant, timeZone)}Z`) - instant;
  const asUtc = Date.parse(`${wall}Z`);
  // Twice, since the clocks may change between the two readings.
  return new Date(asUtc - offsetAt(asUtc - offsetAt(asUtc)));
}

/** "Tue, Jan 5, 2027, 09:00 GMT+8". In the browser's own zone, if it does not know this one. */
export function timeIn(time: string, zone: string | null | undefined, locale: string): string {
  return new Date(time).toLocaleString(locale, {
    timeZone: zone && isZone(zone) ? zone : undefined,
    timeZoneName: "short",
    weekday: "short",
    year: "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
}

import { grouped, timeSpan } from '../../shared/service/words.ts';

export const none = '–';

/** To three digits, or whole where it has more. */
export const short = (value: number) => (Math.abs(value) >= 100 ? grouped(value) : `${Number(value.toPrecision(3))}`);
export const perSecond = (value: number) =>
  value >= 100 ? grouped(value) : value.toFixed(value > 0 && value < 1 ? 2 : 1);
export const score = (value: number) => value.toFixed(3);

export const duration = (seconds: number) =>
  seconds < 0.9995
    ? `${seconds < 0.01 ? Number((seconds * 1000).toFixed(1)) : Math.round(seconds * 1000)} ms`
    : timeSpan(seconds);

export function percent(part: number, whole: number): string {
  const share = (100 * part) / (whole || 1);
  return `${share >= 10 ? Math.floor(share) : Number(share.toPrecision(2))}%`;
}

/** In the largest unit only. */
export function roughly(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export const clock = (time: number | string) => clockFormat.format(new Date(time));
export const dayAndClock = (time: number | string) => `${dayFormat.format(new Date(time))}, ${clock(time)}`;

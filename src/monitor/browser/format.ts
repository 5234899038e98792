import type { ResultSummary } from '../../shared/contracts/result.ts';
import { grouped, timeSpan } from '../../shared/service/words.ts';
import type { RunSummary } from '../server/api.ts';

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

/** Only the whole is 100%. */
export function percent(part: number, whole: number): string {
  const share = (100 * part) / (whole || 1);
  return `${share >= 10 ? Math.min(Math.round(share), part < whole ? 99 : 100) : Number(share.toPrecision(2))}%`;
}

/** Shares of one whole, rounded so that they add up as the shares do: the largest remainders are rounded up. */
export function percents(shares: number[]): string[] {
  const steps = shares.some((share) => share > 0 && share < 0.1) ? 1000 : 100;
  const floors = shares.map((share) => Math.floor(share * steps));
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const remainders = shares
    .map((share, place) => ({ place, left: (share * steps) % 1 }))
    .sort((a, b) => b.left - a.left);
  const raised = remainders.slice(0, Math.round(sum(shares) * steps) - sum(floors)).map(({ place }) => place);
  return floors.map((floor, place) => `${((floor + Number(raised.includes(place))) * 100) / steps}%`);
}

/** Such as `2 extra, 1 juice`, or the grade alone for one object. Empty without grades. */
export const gradesIn = ({ gradeCounts = {}, objectCount }: ResultSummary) =>
  Object.entries(gradeCounts)
    .map(([grade, count]) => (objectCount === 1 ? grade : `${count} ${grade}`))
    .join(', ');

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const minuteFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' });
const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

export const clock = (time: number | string) => clockFormat.format(new Date(time));
export const clockToMinute = (time: number) => minuteFormat.format(time);
export const dayAndClock = (time: number | string) => `${dayFormat.format(new Date(time))}, ${clock(time)}`;

/** With its day, unless that is today. */
export const moment = (time: number | string) =>
  new Date(time).toDateString() === new Date().toDateString() ? clock(time) : dayAndClock(time);

/** What a run's verdicts are counted by. */
export const goodsNoun = ({ isTracked }: RunSummary) => (isTracked ? 'item' : 'object');

// The order in which frames were captured, and the frames that are missing from it.
import { median } from './places.ts';

interface Input {
  input: string;
  tags: Record<string, string>;
}

interface Named extends Input {
  name: string;
}

/** The tag `sequence`, if it is a number. */
export function sequenceOf({ tags }: Pick<Named, 'tags'>): number | undefined {
  return /^\s*-?\d+(\.\d+)?\s*$/.test(tags.sequence ?? '') ? Number(tags.sequence) : undefined;
}

const stemOf = (name: string) => name.replace(/^.*\/|\.[a-z][a-z\d]*$/gi, '');
const lastDigitsOf = ({ name }: Named) => /(?<!\d)(\d+)\D*$/.exec(stemOf(name))?.[1];

/** The tag `sequence`, or else the last number in the file's name. */
export function numberOf(frame: Named): number | undefined {
  const digits = lastDigitsOf(frame);
  return sequenceOf(frame) ?? (digits === undefined ? undefined : Number(digits.slice(-15)));
}

/** A date and a time of day, or seconds since 1970. */
const wholeSeconds = /(?<!\d)(20\d\d\D?[01]\d\D?[0-3]\d\D?[0-2]\d(\D?[0-5]\d){2}|1\d{9})\D*$/;

/** A time in whole seconds may rise by 2 through rounding alone, so it cannot show a single lost frame. */
export const provenSteps = (frame: Named, steps: number) =>
  steps === 2 && sequenceOf(frame) === undefined && wholeSeconds.test(stemOf(frame.name)) ? 1 : steps;

const collator = new Intl.Collator('en', { numeric: true });

/** `9.png` comes before `10.png`. */
export const byName = (a: Input, b: Input) =>
  collator.compare(a.input, b.input) || (a.input < b.input ? -1 : Number(a.input > b.input));

/** Frames with a `sequence` come first, in its order. */
export const bySequence = (a: Input, b: Input) => (sequenceOf(a) ?? Infinity) - (sequenceOf(b) ?? Infinity) || 0;

export interface Numbering {
  last?: number;
  /** By how much the latest numbers rose. */
  rises: number[];
}

const rememberedRises = 9;

/** What a camera's counter goes up by. Nothing where the numbers are no counter, as times that vary are not. */
export function usualRise({ rises }: Numbering): number | undefined {
  if (rises.length === 0) return 1;
  const least = Math.min(...rises.filter((rise) => rise > 0));
  const isCommon = 2 * rises.filter((rise) => rise === least).length >= rises.length;
  return isCommon && rises.every((rise) => rise <= 0 || rise % least === 0) ? least : undefined;
}

/** The parts of a second that a time of so many digits counts in: HHMMSS and its fraction, without and with a date. */
const partsByLength: Record<number, number> = { 6: 1, 8: 100, 9: 1e3, 12: 1e6, 14: 1, 16: 100, 17: 1e3, 20: 1e6 };
const secondsPerDay = 86_400;
/** In seconds. Frames that are further apart do not show one item twice, so such a rise is a counter's. */
const longestInterval = 10;

/** Reads a number's end as hours, minutes, seconds and their `parts`. NaN where that is no time of day. */
function timeOfDay(number: number, parts: number): number {
  const pairAt = (place: number) => Math.floor(number / parts / place) % 100;
  const [hours, minutes, seconds] = [pairAt(1e4), pairAt(100), pairAt(1)];
  if (hours >= 24 || minutes >= 60 || seconds >= 60) return Number.NaN;
  return (3600 * hours + 60 * minutes + seconds) * parts + (number % parts);
}

/** In intervals: how far a steady camera's times may stray, and the longest gap that is not rather a triggered camera's pause. */
const [timeSlack, longestTimedGap] = [0.1, 12];

/** How far on from the last a frame's number is. A jump that is about the usual rise on a clock, as from 120059 to 120100, is read so. */
export function riseTo({ last = Number.NaN, rises }: Numbering, frame: Named): number {
  const number = numberOf(frame) ?? Number.NaN;
  const parts = sequenceOf(frame) === undefined && partsByLength[lastDigitsOf(frame)?.length ?? 0];
  if (!parts) return number - last;
  const [usual, day] = [median(rises), secondsPerDay * parts];
  const onClock = (timeOfDay(number, parts) - timeOfDay(last, parts) + day) % day;
  const isUsual = onClock <= longestInterval * parts && Math.abs(onClock - usual) <= Math.max(1, timeSlack * usual);
  return isUsual ? Math.min(onClock, number - last) : number - last;
}

/** A camera that runs freely keeps its beat, so a rise of a whole number of its intervals shows lost frames. */
function stepsByTime(rise: number, earlier: number[]): number {
  const usual = median(earlier);
  const steady = earlier.filter((other) => Math.abs(other / usual - 1) <= timeSlack);
  if (3 * steady.length < 2 * rememberedRises) return 1;
  const intervals = (rise * steady.length) / steady.reduce((sum, other) => sum + other);
  const steps = Math.round(intervals);
  return steps <= longestTimedGap && Math.abs(intervals - steps) <= timeSlack ? steps : 1;
}

/** Notes the next frame's number, and gives how many frames on from the last it is. */
export function countSteps(numbering: Numbering, frame: Named): number {
  const rise = riseTo(numbering, frame);
  numbering.last = numberOf(frame);
  if (Number.isNaN(rise)) return 1;
  const earlier = numbering.rises;
  numbering.rises = [...earlier, rise].slice(-rememberedRises);
  const usual = usualRise(numbering);
  return Math.max(1, usual ? rise / usual : stepsByTime(rise, earlier));
}

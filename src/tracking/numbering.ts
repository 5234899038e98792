// The order in which frames were captured, and the frames that are missing from it.

interface Named {
  input: string;
  tags: Record<string, string>;
}

/** The tag `sequence`, if it is a number. */
export function sequenceOf({ tags }: Pick<Named, 'tags'>): number | undefined {
  return /^\s*-?\d+(\.\d+)?\s*$/.test(tags.sequence ?? '') ? Number(tags.sequence) : undefined;
}

/** The tag `sequence`, or else the last number in the file's name. */
export function numberOf(frame: Named & { name: string }): number | undefined {
  const digits = /(?<!\d)(\d+)\D*$/.exec(frame.name.replace(/^.*\/|\.[a-z][a-z\d]*$/gi, ''))?.[1];
  return sequenceOf(frame) ?? (digits === undefined ? undefined : Number(digits.slice(-15)));
}

const collator = new Intl.Collator('en', { numeric: true });

/** `9.png` comes before `10.png`. */
export const byName = (a: Named, b: Named) =>
  collator.compare(a.input, b.input) || (a.input < b.input ? -1 : Number(a.input > b.input));

/** Frames with a `sequence` come first, in its order. */
export const bySequence = (a: Named, b: Named) => (sequenceOf(a) ?? Infinity) - (sequenceOf(b) ?? Infinity) || 0;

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

/** Notes the next frame's number, and gives how many frames on from the last it is. */
export function countSteps(numbering: Numbering, number: number | undefined): number {
  const { last, rises } = numbering;
  numbering.last = number;
  if (number === undefined || last === undefined) return 1;
  if (rises.push(number - last) > rememberedRises) rises.shift();
  const steps = (number - last) / (usualRise(numbering) ?? Number.NaN);
  return Number.isInteger(steps) && steps > 1 ? steps : 1;
}

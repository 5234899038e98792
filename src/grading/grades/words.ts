// A bound that an object missed, as a sentence for the line's operator.
import { classOf } from './measures.ts';

export interface Miss {
  measure: string;
  side: 'min' | 'max';
  bound: number;
  /** Absent for a size that the frame's edge hides. */
  value?: number;
}

interface Wording {
  /** `#` stands for the amount with its unit. */
  finding: string;
  unit?: string;
  /** Of a size: what the bound is on. */
  noun?: string;
}

const wide = { finding: 'it is # wide', noun: 'a width' };
const long = { finding: 'it is # long', noun: 'a length' };
const large = { finding: 'its area is #', noun: 'an area' };
const blemished = { finding: 'its defects cover #' };

const wordings: Record<string, Wording> = {
  width: { ...wide, unit: ' pixels' },
  widthMm: { ...wide, unit: ' mm' },
  length: { ...long, unit: ' pixels' },
  lengthMm: { ...long, unit: ' mm' },
  area: { ...large, unit: ' pixels' },
  areaMm2: { ...large, unit: ' mm²' },
  defectArea: { ...blemished, unit: ' pixels' },
  defectAreaMm2: { ...blemished, unit: ' mm²' },
  defectShare: { finding: '# of its surface is unlike sound goods', unit: '%' },
  defectCount: { finding: 'its defects number #' },
  score: { finding: 'its score is #' },
};

const rounded = (value: number, digits: number) => Number(value.toPrecision(Math.max(digits, value.toFixed(0).length)));

/** With the digits that it takes to tell the value from the bound. */
function shownBeside(value: number, bound: number, fewestDigits: number): number {
  let digits = fewestDigits;
  while (digits < 17 && Math.sign(rounded(value, digits) - bound) !== Math.sign(value - bound)) digits++;
  return rounded(value, digits);
}

/** Such as `It is 55.2 mm wide; extra needs 58 mm.` `cause` says what raised the score. */
export function describeMiss({ measure, side, bound, value }: Miss, grade: string | undefined, cause: string): string {
  const { finding, unit = '', noun } = wordings[measure] ?? { finding: `# of it is ${classOf(measure)}`, unit: '%' };
  const [factor, digits] = unit === '%' ? [100, 2] : [1, 3];
  const shownBound = rounded(factor * bound, 12);
  const rule = grade === undefined ? 'the limit is' : `${grade} ${side === 'min' ? 'needs' : 'allows'}`;
  if (value === undefined) return `The frame's edge hides its full size; ${rule} ${noun} of ${shownBound}${unit}.`;
  const found = finding.replace('#', shownBeside(factor * value, shownBound, digits) + unit);
  const explained = measure === 'score' && side === 'max' && cause ? `${cause}: ${found}` : found;
  return `${explained.charAt(0).toUpperCase()}${explained.slice(1)}; ${rule} ${shownBound}${unit}.`;
}

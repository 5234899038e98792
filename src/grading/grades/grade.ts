// An object's verdict and grade, and the reason for them.
import type { InspectedObject } from '../types.ts';
import { type Grade, isSize, type MeasuredObject, measureOf, rejectGrade } from './measures.ts';

const rounded = (value: number, digits = 3) => Number(value.toPrecision(Math.max(digits, value.toFixed(0).length)));

/** Such as `widthMm 55.2 is 2.8 under 58`, with the digits that it takes to tell the value from the bound. */
function missBy(measure: string, value: number, bound: number): string {
  let digits = 3;
  while (digits < 17 && Math.sign(rounded(value, digits) - bound) !== Math.sign(value - bound)) digits++;
  const shown = rounded(value, digits);
  return `${measure} ${shown} is ${rounded(Math.abs(shown - bound))} ${value < bound ? 'under' : 'over'} ${bound}`;
}

/** The bounds of a grade that the object does not meet, in words. A size that was not seen whole meets no bound. */
function missesOf(
  object: MeasuredObject,
  { min, max }: Omit<Grade, 'grade'>,
  scoreLimit: number,
  cause: string,
): string[] {
  const misses = new Set<string>();
  const sides = [
    { bounds: { ...min }, meets: (value: number, bound: number) => value >= bound },
    { bounds: { score: scoreLimit, ...max }, meets: (value: number, bound: number) => value <= bound },
  ];
  for (const { bounds, meets } of sides) {
    for (const [measure, bound] of Object.entries(bounds)) {
      if (bound === null) continue;
      const value = measureOf(object, measure);
      if (object.touchesEdge && isSize(measure)) misses.add(`${measure} was not seen`);
      else if (!meets(value, bound)) {
        const isExplained = measure === 'score' && value > bound && cause;
        misses.add(missBy(measure, value, bound) + (isExplained ? ` (${cause})` : ''));
      }
    }
  }
  return [...misses];
}

/**
 * The object gets the first grade whose bounds it meets, or without grades passes if its score is within the limit.
 * `cause` is a few words on what raised its score, such as `a large part is unlike sound goods`.
 */
export function gradeObject(
  object: MeasuredObject,
  grades: Grade[] | undefined,
  scoreLimit: number,
  cause = '',
): Pick<InspectedObject, 'verdict' | 'grade' | 'reason'> {
  const edge = object.touchesEdge ? " The frame's edge cuts it." : '';
  if (!grades) {
    const [miss] = missesOf(object, {}, scoreLimit, cause);
    if (miss) return { verdict: 'reject', reason: `Its ${miss}.${edge}` };
    return { verdict: 'pass', reason: `Its score is within the limit of ${scoreLimit}.${edge}` };
  }
  // The grade just missed says what kept the object from a better one, or from any.
  let missed = '';
  for (const grade of grades) {
    const misses = missesOf(object, grade, scoreLimit, cause);
    if (misses.length === 0)
      return { verdict: 'pass', grade: grade.grade, reason: `Meets ${grade.grade}.${missed}${edge}` };
    missed = ` Misses ${grade.grade}: ${misses.join('; ')}.`;
  }
  return { verdict: 'reject', grade: rejectGrade, reason: `Meets no grade.${missed}${edge}` };
}

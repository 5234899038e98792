// An object's verdict and grade, and the reason for them.
import type { InspectedObject } from '../types.ts';
import { type Grade, isSize, type MeasuredObject, measureOf, rejectGrade } from './measures.ts';
import { describeMiss, type Miss } from './words.ts';

/** The bounds of a grade that the object does not meet. A size that was not seen whole meets no bound. */
function missesOf(object: MeasuredObject, { min, max }: Omit<Grade, 'grade'>, scoreLimit: number): Miss[] {
  const misses: Miss[] = [];
  const sides = [['min', { ...min }] as const, ['max', { score: scoreLimit, ...max }] as const];
  for (const [side, bounds] of sides) {
    for (const [measure, bound] of Object.entries(bounds)) {
      if (bound === null) continue;
      const value = object.touchesEdge && isSize(measure) ? undefined : measureOf(object, measure);
      const isMet = value !== undefined && (side === 'min' ? value >= bound : value <= bound);
      if (!isMet) misses.push({ measure, side, bound, value });
    }
  }
  return misses;
}

/** What was measured comes first, and then once that the frame's edge cuts the object. */
function sentencesOn({ touchesEdge }: MeasuredObject, misses: Miss[], grade: string | undefined, cause: string) {
  const measured = misses.filter(({ value }) => value !== undefined).map((miss) => describeMiss(miss, grade, cause));
  if (!touchesEdge) return measured;
  const hidden = misses.find(({ value }) => value === undefined);
  return [...measured, hidden ? describeMiss(hidden, grade, cause) : "The frame's edge cuts it."];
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
  if (!grades) {
    const misses = missesOf(object, {}, scoreLimit);
    const sentences = sentencesOn(object, misses, undefined, cause);
    if (misses.length > 0) return { verdict: 'reject', reason: sentences.join(' ') };
    return { verdict: 'pass', reason: [`Its score is within the limit of ${scoreLimit}.`, ...sentences].join(' ') };
  }
  // The grade just missed says what kept the object from a better one, or from any.
  let missed: { grade?: string; misses: Miss[] } = { misses: [] };
  const explain = () => sentencesOn(object, missed.misses, missed.grade, cause);
  for (const { grade, ...bounds } of grades) {
    const misses = missesOf(object, bounds, scoreLimit);
    if (misses.length === 0) {
      const allowed = bounds.max?.score === null ? 'any score' : `a score of ${bounds.max?.score}`;
      const leniency = object.score > scoreLimit ? `, which allows ${allowed}` : '';
      return { verdict: 'pass', grade, reason: [`Meets ${grade}${leniency}.`, ...explain()].join(' ') };
    }
    missed = { grade, misses };
  }
  return { verdict: 'reject', grade: rejectGrade, reason: explain().join(' ') };
}

import { beltMark, defectMark } from '../../../grading/examples.ts';
import type { Pictures } from '../session.ts';

const colours = ['salient', 'busy', 'warn', 'good', 'violet', 'accent', 'bad'];

/** The two that teaching knows come first, and then those that the examples show or the user has added. */
export function classesOf(pictures: Pictures, added: string[]): string[] {
  const marked = [...pictures.values()].flatMap(({ marks }) => marks);
  return [...new Set([defectMark, beltMark, ...[...marked, ...added].sort()])];
}

export const classColour = (classes: string[], name: string) =>
  colours.at(classes.indexOf(name) % colours.length) as string;

/** The share of the picture that a click may take at first. */
export const largestShareOf = (className: string) => (className === defectMark ? 0.1 : 1);

export const meanings = new Map([
  [defectMark, 'A picture with a defect becomes faulty.'],
  [beltMark, 'Some patches of belt serve in place of empty pictures.'],
]);

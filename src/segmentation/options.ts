// Turns a caller's options into the methods' settings, or refuses them by name.
import english from 'zod/v4/locales/en.js';
import { SegmentationError } from './memory.ts';
import { conflictsIn, type MethodParameters, parametersSchema } from './parameters.ts';
import type { CutOptions, SegmentOptions } from './types.ts';

const optionNames = [...Object.keys(parametersSchema.shape), 'mask'];
const cutOptionNames: string[] = [
  'regions',
  'sigma',
  'discardBelow',
  'detail',
  'minArea',
  'sensitivity',
] satisfies (keyof CutOptions)[];

function refuseAny(problems: string[]): void {
  if (problems.length > 0) throw new SegmentationError('invalid', problems.join('\n'));
}

const unknownIn = (options: object, offered: string[]) =>
  Object.keys(options)
    .filter((name) => !optionNames.includes(name))
    .map((name) => `There is no option \`${name}\`. The options are ${offered.join(', ')}.`);

export function parametersOf(options: SegmentOptions): MethodParameters {
  const { data, error } = parametersSchema.safeParse(options, { error: english().localeError });
  if (!data) {
    throw new SegmentationError(
      'invalid',
      error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('\n'),
    );
  }
  refuseAny([...unknownIn(options, optionNames), ...conflictsIn(data)]);
  return data;
}

/** The settings of one cut of a tree. The tree's own options may be given again, but cannot be changed. */
export function cutParametersOf(options: CutOptions, ofTree: SegmentOptions): MethodParameters {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const changed = given.filter(
    ([name, value]) =>
      optionNames.includes(name) && !cutOptionNames.includes(name) && value !== ofTree[name as keyof SegmentOptions],
  );
  refuseAny([
    ...unknownIn(options, cutOptionNames),
    ...changed.map(([name]) => `A cut cannot change \`${name}\`, which decides the tree. Give it to buildHierarchy.`),
  ]);
  return parametersOf({ ...ofTree, ...Object.fromEntries(given) });
}

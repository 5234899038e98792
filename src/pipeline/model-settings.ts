// How a model's own settings, and the grades, meet those that a user gives.
import { isDeepStrictEqual } from 'node:util';
import { GradingError } from '../grading/errors.ts';
import { parseGrades } from '../grading/grades/parse.ts';
import type { Rules } from '../grading/inspect.ts';
import type { Model } from './model.ts';
import { type Recipe, type RecipeSettings, type TaughtSettings, taughtSettings } from './recipe.ts';

/**
 * The settings with the model's own in their place. `origins` names where each setting that was not left to its
 * default came from, and one of those that contradicts the model is refused.
 */
export function withModelSettings<Given extends Partial<RecipeSettings>>(
  given: Given,
  origins: Record<string, string>,
  { settings }: Model,
): Given & TaughtSettings {
  const names = Object.keys(taughtSettings) as (keyof TaughtSettings)[];
  const problems = names
    .filter((name) => origins[name] && !isDeepStrictEqual(given[name] || undefined, settings[name] || undefined))
    .map((name) => {
      const taught = settings[name] === undefined ? 'without it' : `with ${JSON.stringify(settings[name])}`;
      return `${origins[name]} is ${JSON.stringify(given[name])}, but the model was taught ${taught}. Leave it out, or teach again.`;
    });
  if (problems.length > 0) throw new GradingError('invalid', problems.join('\n'));
  return { ...given, ...Object.fromEntries(names.map((name) => [name, settings[name]])) } as Given & TaughtSettings;
}

/** `--min-object-area` is in the input's pixels, before any bin. */
export const sceneOptionsOf = ({ minObjectArea, bin = 1 }: Recipe) => ({
  minObjectArea: minObjectArea && minObjectArea / bin ** 2,
});

/** `grades` is the parsed JSON of a grades file, which is refused if it does not suit the model and the recipe. */
export function rulesOf(recipe: Recipe, model: Model | undefined, grades: unknown): Rules {
  const { scoreLimit = 1, mmPerPixel, bin = 1 } = recipe;
  if (grades !== undefined && !model?.verdict) {
    throw new GradingError(
      'invalid',
      'Grades are given to objects, so they need a model that was taught on sound examples.',
    );
  }
  const context = { hasScale: mmPerPixel !== undefined, classes: model?.classes?.classes ?? [], scoreLimit };
  return {
    ...sceneOptionsOf(recipe),
    scoreLimit,
    mmPerPixel: mmPerPixel && mmPerPixel * bin,
    grades: grades === undefined ? undefined : parseGrades(grades, context),
  };
}

// From examples to a model.
import type { Example } from '../grading/examples.ts';
import { learn } from '../grading/learn.ts';
import type { TeachingHooks } from '../grading/verdict/teaching/learn-verdict.ts';
import { createModel, type Model } from './model.ts';
import { sceneOptionsOf } from './model-settings.ts';
import { optionsOf } from './prepare.ts';
import type { Recipe } from './recipe.ts';

/** The examples' images must have been prepared by this recipe. */
export async function teachModel(
  examples: Example[],
  recipe: Recipe,
  falseRejects: number,
  hooks?: TeachingHooks,
): Promise<Model> {
  const { learnt, fullScale } = await learn(
    examples,
    falseRejects,
    { ...optionsOf(recipe), ...sceneOptionsOf(recipe) },
    hooks,
  );
  return createModel({ ...recipe, ...recipe.parameters, fullScale }, learnt);
}

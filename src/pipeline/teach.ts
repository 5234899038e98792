// From examples to a model.
import type { Example } from '../grading/examples.ts';
import { learn } from '../grading/teach.ts';
import { createModel, type Model } from './model.ts';
import { optionsOf } from './prepare.ts';
import type { Recipe } from './recipe.ts';

/** The examples' images must have been prepared by this recipe. */
export async function teachModel(examples: Example[], recipe: Recipe, falseRejects: number): Promise<Model> {
  const { learnt, fullScale } = await learn(examples, falseRejects, optionsOf(recipe));
  return createModel({ ...recipe, ...recipe.parameters, fullScale }, learnt);
}

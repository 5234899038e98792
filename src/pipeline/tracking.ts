// What tracking needs of a recipe and its model.
import type { Inspection } from '../grading/types.ts';
import type { ItemRules, Picture } from '../tracking/types.ts';
import type { Attached } from './attachments.ts';
import { rulesOf } from './model-settings.ts';
import type { Model } from './model.ts';
import type { Recipe } from './recipe.ts';

/** Why items cannot be followed with this model, if they cannot. */
export function whyUntrackable({ strips }: Pick<Recipe, 'strips'>, model: Model | undefined): string | undefined {
  if (model?.verdict?.scene.belt) return undefined;
  const lack = model?.verdict ? 'this one has none. Teach it with empty/ too' : 'there is none. Give --model';
  return `${strips ? '--strips' : '--track'} needs a model with a belt, and ${lack}.`;
}

export function itemRulesOf(recipe: Recipe, { model, grades }: Attached): ItemRules {
  const rules = rulesOf(recipe, model, grades);
  return { scoreLimit: rules.scoreLimit, grades: rules.grades, falseRejects: (model as Model).examples.falseRejects };
}

/** The length of a large sound object, in the pixels that are judged. */
export const longestOf = ({ verdict }: Model) => 4 * Math.sqrt(verdict?.usualArea ?? 0);

/** Nothing for a frame that could not be judged. */
export function pictureOf(frame: Pick<Inspection, 'width' | 'height' | 'objects' | 'camera'>): Picture | undefined {
  const { width, height, objects, camera } = frame;
  return objects && camera?.fit !== false ? { width, height, objects } : undefined;
}

// Changes the model, the grades or the score limit of a feed's run.
import { ingredientsOf, type Recipe, taughtSettings } from '../pipeline/recipe.ts';
import type { Run } from '../runs/record/run-file.ts';
import { UsageError } from '../shared/contracts/errors.ts';
import { addSwitch, modelNameOf, recipeFor, type Switch } from '../shared/contracts/switches.ts';
import { type Plan, planRun } from './plan.ts';

export interface Changes {
  model?: string;
  grades?: string;
  scoreLimit?: number;
  withoutGrades?: boolean;
}

/** Whether a switch leads from one recipe to the other. A model brings the settings that it was taught with. */
export function isSwitchable(from: Recipe, to: Recipe): boolean {
  const hasModel = from.attachments.model ?? to.attachments.model;
  const free = ['methodRevision', 'model', 'grades', 'scoreLimit', ...(hasModel ? Object.keys(taughtSettings) : [])];
  const [before, after] = [ingredientsOf(from), ingredientsOf(to)];
  const isSame = (name: string) => JSON.stringify(before[name]) === JSON.stringify(after[name]);
  return Object.keys({ ...before, ...after }).every((name) => free.includes(name) || isSame(name));
}

/** What is not among the `changes` stays as it is in `current`. */
export function planSwitch(
  run: Run,
  current: Recipe,
  { model, grades, scoreLimit, withoutGrades }: Changes,
): Promise<Plan> {
  const attachments = { ...current.attachments, ...(withoutGrades && { grades: undefined }) };
  const settings = { ...current, ...current.parameters, model, grades, scoreLimit: scoreLimit ?? current.scoreLimit };
  return planRun({ ...settings, run: run.name }, { ...run, recipe: { ...current, attachments } });
}

/** The switch that undoes the latest one that still stands, so that going back again goes further back. */
export function stepBack(run: Run, switches: Switch[]): Pick<Switch, 'recipe' | 'backTo'> {
  const standing = switches.at(-1)?.backTo ?? switches.length;
  if (standing === 0) throw new UsageError(`${run.name} has what it began with, so there is nothing to go back to.`);
  const backTo = switches[standing - 2]?.backTo ?? standing - 1;
  return { recipe: recipeFor(run, switches, { switch: backTo }), backTo };
}

/** One file makes the switch, so a kill leaves it made or not. Its attachments must be in the store. */
export async function makeSwitch(
  run: Run,
  switches: Switch[],
  next: Pick<Switch, 'recipe' | 'backTo'>,
): Promise<Switch> {
  const made = { number: switches.length + 1, at: new Date().toISOString(), ...next };
  if (await addSwitch(run, made)) return made;
  throw new Error(`${run.name} was switched by another command meanwhile. Repeat this one if it still applies.`);
}

/** Such as `the model lemons.json@3fa9c2d1, the grades export.json and a score limit of 1.2`. */
export function describeJudging(recipe: Recipe): string {
  const [model, grades] = [modelNameOf(recipe), recipe.attachments.grades?.[0]?.name];
  if (!model) return 'no model';
  return `the model ${model}${grades ? `, the grades ${grades}` : ''} and a score limit of ${recipe.scoreLimit ?? 1}`;
}

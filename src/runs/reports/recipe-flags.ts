import { attachmentRoles, ingredientsOf, recipeSettings } from '../../pipeline/recipe.ts';
import { flagOf } from '../../shared/settings/resolve-settings.ts';
import type { Run } from '../record/run-file.ts';

/** A list or a box is typed as its values, with commas between. */
const typed = (value: unknown) =>
  typeof value === 'object' ? Object.values(value as object).join() : String(value as string);

/** The words that give a command a run's recipe, but for the settings in `without`. Defaults are left unsaid. */
export function recipeFlags({ store, name, recipe }: Run, without: string[] = []): string[] {
  const values = ingredientsOf(recipe);
  return Object.entries(recipeSettings).flatMap(([setting, schema]) => {
    const [flag, value] = [`--${flagOf(setting)}`, values[setting]];
    if (without.includes(setting) || typed(value) === typed(schema.safeParse(undefined).data)) return [];
    // The run's folder stands for its own copy of the file, which cannot have changed.
    if (attachmentRoles.some((role) => role === setting)) return [flag, store.addressOf(name)];
    return value === true ? [flag] : [flag, typed(value)];
  });
}

// A feed's changes of model, grades or score limit. Each is a numbered file of its run that is never rewritten.
import type { Recipe } from '../../pipeline/recipe.ts';
import { getJson, jsonType, type Store } from '../storage/stores/store.ts';
import type { Frame } from './frame.ts';

const switchVersion = 1;

export interface Switch {
  /** From 1. The run's own recipe counts as 0. */
  number: number;
  at: string;
  /** The whole recipe from then on, since a model brings the settings that it was taught with. */
  recipe: Recipe;
  /** It went back to the recipe of this number. */
  backTo?: number;
}

interface RunPlace {
  store: Store;
  name: string;
  recipe: Recipe;
}

const keyOf = (run: string, number: number) => `${run}/switches/${String(number).padStart(6, '0')}.json`;

/** Oldest first. Those that are `known` from an earlier call are not read again, so asking for news costs one request. */
export async function readSwitches({ store, name }: RunPlace, known: Switch[] = []): Promise<Switch[]> {
  const switches = [...known];
  for (;;) {
    const key = keyOf(name, switches.length + 1);
    const file = await getJson<Switch & { version: number }>(store, key);
    if (!file) return switches;
    const { version, ...found } = file;
    if (version !== switchVersion) {
      const finding = `${store.addressOf(key)} is of version ${version}`;
      throw new RangeError(`${finding}, and this segline reads version ${switchVersion}.`);
    }
    switches.push(found);
  }
}

/** Says whether it was added, which it is not where another has taken its number. */
export const addSwitch = ({ store, name }: RunPlace, added: Switch) =>
  store.create(
    keyOf(name, added.number),
    `${JSON.stringify({ version: switchVersion, ...added }, null, 2)}\n`,
    jsonType,
  );

/** The recipe that judges a frame. Without a frame, the one that is in force. */
export function recipeFor(run: RunPlace, switches: Switch[], frame?: Pick<Frame, 'switch'>): Recipe {
  const number = frame ? (frame.switch ?? 0) : switches.length;
  const recipe = number === 0 ? run.recipe : switches[number - 1]?.recipe;
  if (!recipe) throw new RangeError(`${run.store.addressOf(keyOf(run.name, number))} is missing.`);
  return recipe;
}

/** What results, rows and messages call a recipe's model: its file's name and the start of its SHA-256. */
export function modelNameOf({ attachments }: Recipe): string | undefined {
  const [file] = attachments.model ?? [];
  return file && `${file.name}@${file.sha256.slice(0, 8)}`;
}

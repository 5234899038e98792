// Finds the objects among the sound examples that look faulty.
import { figures } from '../../measures/index.ts';
import { median, quantile } from '../../statistics/summaries.ts';
import type { Values } from '../readings.ts';
import { leastSpread, logsOf } from './calibrate.ts';
import { type ExampleObject, fitMeasures, readHeldOut, readObjects } from './held-out.ts';

/** This oddest share of the objects is left out of the first fit, so that faulty ones cannot vouch for each other. */
const suspectShare = 0.3;
/** In spreads past the median. A peak is one place, which may be a stalk, so it must lie twice as far. */
const fence = 4;
/** What a larger share of the examples shows may be a kind of sound goods. */
const mostMistakes = 0.15;

export interface Odd {
  object: ExampleObject;
  cause: string;
}

/** The objects that lie past the fence by any figure. The spread is of the middle half, which a few of them cannot widen. */
export function oddAmong(objects: ExampleObject[], values: Values[]): Odd[] {
  const fences = Object.entries(figures).map(([name, { cause, extent }]) => {
    const logs = logsOf(values, name);
    const middle = median(logs);
    const spread = Math.max(1.5 * median(logs.map((log) => Math.abs(log - middle))), leastSpread);
    return { name, cause, level: Math.exp(middle + (extent === 'part' ? 2 : 1) * fence * spread) };
  });
  return objects.flatMap((object, index) => {
    const cause = fences.find(({ name, level }) => (values[index]?.[name] ?? 0) > level)?.cause;
    return cause ? [{ object, cause }] : [];
  });
}

/** The objects whose surface is far from that of the commonest ones. */
export async function oddSurfaces(objects: ExampleObject[], usualArea: number): Promise<Odd[]> {
  const looks = await readHeldOut(objects, usualArea, { names: ['appearance'], sound: objects });
  const oddness = looks.map(({ appearance = 0 }) => appearance);
  const level = quantile(oddness, 1 - suspectShare);
  const sound = objects.filter((_, index) => (oddness[index] as number) <= level);
  const values = await readObjects(objects, usualArea, fitMeasures({ names: ['colour'], sound }));
  return oddAmong(
    objects,
    objects.map((object) => ({ surface: values.get(object)?.surface })),
  );
}

export const areMistakes = (odd: Odd[], objects: ExampleObject[]) =>
  odd.length <= Math.max(mostMistakes * objects.length, 3);

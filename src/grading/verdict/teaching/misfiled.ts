// Finds the objects among the sound examples that look faulty.
import { figures } from '../../measures/index.ts';
import { median, quantile } from '../../statistics/summaries.ts';
import type { Values } from '../readings.ts';
import { logsOf, usualSpread } from './calibrate.ts';
import { type ExampleObject, fitMeasures, readHeldOut, readObjects } from './held-out.ts';

/** This oddest share of the objects is left out of the first fit, so that faulty ones cannot vouch for each other. */
const suspectShare = 0.3;
/** In spreads past the median. */
const fence = 3;
/** What a larger share of the examples shows may be a kind of sound goods. */
const mostMistakes = 0.15;

export interface Odd {
  object: ExampleObject;
  cause: string;
}

/** The level past which a value is a mistake. The spread is of the lower half, which mistakes hardly widen. */
function fenceOf(logs: Float64Array, spreads: number): number {
  const middle = median(logs);
  return Math.exp(middle + spreads * Math.max(middle - quantile(logs, 1 / 6), usualSpread));
}

/** The objects with one place far unlike the others. That may be a stalk or a rare kind of sound goods, so the fence is farther. */
export function oddParts(objects: ExampleObject[], values: Values[]): Odd[] {
  const fences = Object.entries(figures)
    .filter(([, { extent }]) => extent === 'part')
    .map(([name, { cause }]) => ({ name, cause, level: fenceOf(logsOf(values, name), 2 * fence) }));
  return objects.flatMap((object, index) => {
    const cause = fences.find(({ name, level }) => (values[index]?.[name] ?? 0) > level)?.cause;
    return cause ? [{ object, cause }] : [];
  });
}

/** The objects whose surface is far from that of the commonest ones. */
export async function oddSurfaces(objects: ExampleObject[], usualArea: number): Promise<Odd[]> {
  let oddness = (await readHeldOut(objects, usualArea, { names: ['appearance'], sound: objects })).map(
    ({ appearance = 0 }) => appearance,
  );
  // Each fit leaves out those that the one before found oddest.
  for (let round = 0; round < 2; round++) {
    const suspect = quantile(oddness, 1 - suspectShare);
    const sound = objects.filter((_, index) => (oddness[index] as number) <= suspect);
    const values = await readObjects(objects, usualArea, fitMeasures({ names: ['colour'], sound }));
    oddness = objects.map((object) => values.get(object)?.surface ?? 0);
  }
  const level = fenceOf(Float64Array.from(oddness, Math.log).filter(Number.isFinite), fence);
  const cause = figures.surface?.cause ?? '';
  return objects.filter((_, index) => (oddness[index] as number) > level).map((object) => ({ object, cause }));
}

/** Whether so many odd objects are few enough among all to be mistakes. */
export const areFew = (odd: number, all: number) => odd <= Math.max(mostMistakes * all, 3);

/** Faulty objects show sound surface too, so a fit on them alone knows the sound ones. A fit on another kind of goods does not. */
export async function areAnotherKind(odd: Odd[], objects: ExampleObject[], usualArea: number): Promise<boolean> {
  const own = odd.map(({ object }) => object);
  const values = await readObjects(objects, usualArea, fitMeasures({ names: ['colour'], sound: own }));
  const logsIn = (some: ExampleObject[]) =>
    logsOf(
      some.map((object) => values.get(object) ?? {}),
      'surface',
    );
  const others = objects.filter((object) => !own.includes(object));
  return Math.exp(median(logsIn(others))) > fenceOf(logsIn(own), 1);
}

import { inspect } from '../../../src/index.ts';
import { recipeOf } from '../../../src/pipeline/recipe.ts';
import { teachModel } from '../../../src/pipeline/teach-model.ts';
import { simulateExample } from '../../../src/simulator/examples.ts';
import { truthValues } from '../../../src/simulator/surface.ts';
import { bell, paint, randomFrom } from '../../support/scenes.ts';

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const countOf = (values, isCounted = Boolean) => values.reduce((count, value) => count + isCounted(value), 0);

export const orange = (kind, index, options = {}) =>
  simulateExample(kind, { width: 128, height: 128, index, ...options });
export const defectsOf = ({ truth }) => truth.map((value) => Number(value === truthValues.defect));

export const exampleOf = (kind, image, index, marks = {}) => ({
  name: `${kind}/${String(index).padStart(3, '0')}`,
  kind,
  load: async () => ({ image, marks }),
});

/** Twenty sound oranges and three frames of the belt. */
export const orangeExamples = (options = {}) => [
  ...times(20, (index) => exampleOf('sound', orange('sound', index, options).image, index)),
  ...times(3, (index) => exampleOf('empty', orange('empty', 50 + index, options).image, index)),
];

export const taught = (examples, falseRejects = 0.05) => teachModel(examples, recipeOf({}), falseRejects);

export async function judged(image, model, options = {}) {
  const { labels, regions, objects, ...rest } = await inspect(image, model, options);
  return {
    ...rest,
    objects: labels.map((label) => regions[label - 1]?.object ?? 0),
    defects: Uint8Array.from(labels, (label) => Number(regions[label - 1]?.defect ?? 0)),
    findings: objects,
  };
}

/** A grey sheet that was ground from top to bottom. `change` gives a pixel's value from its plain one and its streak. */
export function sheet(seed, change = (_x, _y, plain, streak) => plain + streak) {
  const random = randomFrom(seed);
  const light = 110 + 30 * random();
  const streaks = times(128, () => 8 * bell(random));
  return paint(128, 128, 1, (x, y) => change(x, y, light + 2 * bell(random), streaks[x]));
}

export const sheetExamples = () => times(24, (index) => exampleOf('sound', sheet(index), index));

/** The same picture, or mask, a quarter turn on. */
export const turned = ({ width, height, bands, data }) =>
  paint(height, width, bands, (x, y, band) => data[((height - 1 - x) * width + y) * bands + band], data.constructor);

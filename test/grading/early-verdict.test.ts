import { expect, test } from 'vitest';
import { teach } from '../../src/index.ts';
import { inspectImage } from '../../src/pipeline/analyse.ts';
import { recipeOf } from '../../src/pipeline/recipe.ts';
import { simulateExample } from '../../src/simulator/examples.ts';

const oranges = (kind, count, first = 0) =>
  Array.from({ length: count }, (_, at) => simulateExample(kind, { width: 96, height: 96, index: first + at }).image);

test('the verdict that is told before segmenting is the one that the objects give, and waits for any grades', async () => {
  const model = await teach({ sound: oranges('sound', 20), empty: oranges('empty', 3, 50) });
  const recipe = recipeOf(model.settings);
  const verdicts = new Set();
  for (const image of ['sound', 'faulty', 'empty'].flatMap((kind) => oranges(kind, 3, 100))) {
    const told = [];
    const { verdict, score, camera, objects } = await inspectImage(image, recipe, { model }, undefined, (early) =>
      told.push(early),
    );
    await inspectImage(image, recipe, { model, grades: [{ grade: 'any' }] }, undefined, (early) => told.push(early));
    expect(told).toEqual([{ verdict, score, camera }]);
    expect([verdict, score]).toEqual(objects[0] ? [objects[0].verdict, objects[0].score] : ['empty', 0]);
    verdicts.add(verdict);
  }
  expect(verdicts).toEqual(new Set(['pass', 'reject', 'empty']));
});

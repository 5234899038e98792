import { describe, expect, test } from 'vitest';
import { learnScene } from '../../../src/grading/scene/learn.ts';
import { sceneModelSchema } from '../../../src/grading/scene/model.ts';
import { apart, belts, exampleOf, examplesOf, found, lines, picture, shapes, taught, times } from './support.ts';

test.each(Object.entries(lines))('%s: each item is one object, and the bare belt has none', async (_, line) => {
  const model = await taught(line);
  expect(sceneModelSchema.parse(JSON.parse(JSON.stringify(model)))).toEqual(model);
  for (const [index, items] of [apart(77), line.touching, []].entries()) {
    const { count, overlaps, camera } = found(picture(line, items, 90 + index), model);
    expect([count, camera.fit]).toEqual([items.length, true]);
    expect(Math.min(...overlaps)).toBeGreaterThan(0.65);
  }
});

describe('on a ribbed belt', async () => {
  const line = lines['fruit on a ribbed belt'];
  const model = await taught(line);
  const stone = (grey, size = 40) => ({ x: 120, y: 100, shape: shapes.oval(size, size), colour: [grey, grey, grey] });

  test.each([20, 110, 250])('a stone of grey %i is a foreign object', (grey) => {
    const { objects, overlaps } = found(picture(line, [stone(grey)], 1), model);
    expect(objects.list).toMatchObject([{ isForeign: true, touchesOther: false }]);
    expect(overlaps[0]).toBeGreaterThan(0.8);
  });

  test('fruit is not foreign, and says whether it touches another', () => {
    const listOf = (items) => found(picture(line, items, 2), model).objects.list;
    expect(listOf(apart(3))).toMatchObject(times(2, () => ({ isForeign: false, touchesOther: false })));
    expect(listOf(line.touching)).toMatchObject(times(4, () => ({ isForeign: false, touchesOther: true })));
  });

  test('the smallest object is a setting', () => {
    const frame = picture(line, [stone(250, 20)], 4);
    expect([undefined, 100, 600].map((minObjectArea) => found(frame, model, { minObjectArea }).count)).toEqual([
      1, 1, 0,
    ]);
  });
});

test('the hole of a ring is no part of it', async () => {
  const line = { shape: shapes.ring(80, 40), colour: [220, 170, 60], belt: belts.plain([30, 70, 120]) };
  expect(Math.min(...found(picture(line, apart(40), 40), await taught(line)).overlaps)).toBeGreaterThan(0.88);
});

test('marks of the belt serve in place of empty frames', async () => {
  const line = lines['fruit on a perforated belt, with automatic exposure'];
  const examples = times(12, (index) => {
    const { image, truth } = picture(line, apart(index + 1), index + 1);
    const belt = truth.map((_, pixel) => Number(pixel < 30 * image.width));
    return exampleOf('sound', image, index, index < 2 ? { belt } : {});
  });
  const { model, unlike } = await learnScene(examples);
  const { count, overlaps } = found(picture(line, line.touching, 30), model);
  expect([count, unlike]).toEqual([4, []]);
  expect(Math.min(...overlaps)).toBeGreaterThan(0.8);
});

test('an empty frame that shows goods is named', async () => {
  const line = lines['fruit on a ribbed belt'];
  const { unlike } = await learnScene([...examplesOf(line), exampleOf('empty', picture(line, apart(20), 20).image, 9)]);
  expect(unlike).toEqual([{ name: 'empty/9', reason: 'it shows more than the belt' }]);
});

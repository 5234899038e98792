import { describe, expect, test } from 'vitest';
import { readScene } from '../../../src/grading/scene/read.ts';
import { readImage } from '../../../src/library/read.ts';
import { dataPath, hasData } from '../../support/data.ts';
import { paint } from '../../support/scenes.ts';
import { countEggs, imagesIn, namesIn, sceneModelOf } from './real.ts';

describe.skipIf(!hasData)('real pictures', () => {
  test('37 of 38 eggs are their own object, and under 2% of the objects are no egg', { timeout: 180_000 }, async () => {
    const { own, objects, strays } = await countEggs();
    expect(own).toBeGreaterThanOrEqual(37);
    expect(strays / objects).toBeLessThan(0.02);
  });

  test('a stone, a bit of plastic, and a lemon that is black, white, halved or mouldy are each one object', async () => {
    const model = await sceneModelOf('lines/lemons');
    const mouldy = namesIn('lines/lemons/check/faulty').filter((name) => /_(527|857)\./.test(name));
    const images = [
      ...(await imagesIn('unusual/foreign')),
      ...(await Promise.all(mouldy.map((name) => readImage(dataPath('lines/lemons/check/faulty', name))))),
    ];
    expect(images.map((image) => readScene(image, model).objects.list.length)).toEqual(Array(20).fill(1));
  });

  test('lemons in grey, which hardly differ from their belt, are refused', async () => {
    const grey = ({ width, height, data }) =>
      paint(width, height, 1, (x, y) =>
        [0.3, 0.59, 0.11].reduce((sum, share, band) => sum + share * data[3 * (y * width + x) + band], 0),
      );
    await expect(sceneModelOf('lines/lemons', grey)).rejects.toThrow(/hardly differ from the belt/);
  });
});

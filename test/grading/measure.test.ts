import { expect, test } from 'vitest';
import { measureObjects } from '../../src/grading/objects/measure.ts';
import { segmentAndSplit } from '../../src/segmentation/index.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { grid } from '../support/scenes.ts';

/** A key is twice the object's number, and one more on a defect. */
async function measure(image, keys, mmPerPixel) {
  const cut = await segmentAndSplit(image, {}, () => keys);
  const keyOf = new Map(Array.from(cut.labels, (label, pixel) => [label, keys[pixel]]));
  const regions = cut.regions.map((region) => {
    const key = keyOf.get(region.label);
    return { ...region, object: key >> 1, defect: key % 2 === 1 };
  });
  return measureObjects({ ...cut, regions }, mmPerPixel);
}

/** Each sample is its own key, and 9 is no reading. */
function measureGrid(rows, mmPerPixel) {
  const image = { ...grid(rows), nodata: 9 };
  return measure(image, Uint32Array.from(image.data), mmPerPixel);
}

test('a small object has the measures that one counts by hand', async () => {
  const rows = [
    [0, 0, 0, 0, 0, 0],
    [0, 3, 3, 2, 2, 0],
    [0, 2, 2, 2, 3, 0],
    [0, 0, 0, 0, 0, 0],
  ];
  expect(await measureGrid(rows, 0.5)).toEqual([
    {
      number: 1,
      area: 8,
      box: { x: 1, y: 1, width: 4, height: 2 },
      centroid: { x: expect.closeTo(2.5, 4), y: expect.closeTo(1.5, 4) },
      length: expect.closeTo(Math.hypot(3.5, 1), 4),
      width: 1.5,
      touchesEdge: false,
      mean: [expect.closeTo(19 / 8, 4)],
      defectCount: 2,
      defectArea: 3,
      defectShare: 3 / 8,
      areaMm2: 2,
      lengthMm: expect.closeTo(Math.hypot(3.5, 1) / 2, 4),
      widthMm: 0.75,
      defectAreaMm2: 0.75,
    },
  ]);
});

test('the edge and invalid pixels beside an object cut it, and one inside it does not', async () => {
  const objects = await measureGrid([
    [2, 0, 0, 0, 9, 0, 0, 0, 0, 0],
    [0, 0, 0, 4, 4, 0, 6, 6, 6, 0],
    [0, 0, 0, 0, 0, 0, 6, 9, 6, 0],
    [0, 0, 0, 0, 0, 0, 6, 6, 6, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
  ]);
  expect(objects.map(({ touchesEdge }) => touchesEdge)).toEqual([true, true, false]);
});

test('length and width are within 2% of the truth at any angle', async () => {
  for (let seed = 1; seed <= 10; seed++) {
    const frame = simulateFrame({ width: 140, height: 140, seed, elongation: 1 + seed / 10, stalks: seed % 2 === 0 });
    const keys = Uint32Array.from(
      frame.objects,
      (number, pixel) => 2 * number + (frame.truth[pixel] === truthValues.defect),
    );
    const [[found], [truth]] = [await measure(frame.image, keys), frame.measure()];
    expect(Math.abs(found.length / truth.length - 1)).toBeLessThan(0.02);
    expect(Math.abs(found.width / truth.width - 1)).toBeLessThan(0.02);
    expect(found).toMatchObject({ area: truth.area, defectArea: truth.defectArea });
  }
});

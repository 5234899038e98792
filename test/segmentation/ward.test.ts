import { expect, test } from 'vitest';
import { buildHierarchy, segment } from '../../src/segmentation/index.ts';
import { regionsOf } from '../support/brute-force.ts';
import { cells, paint, rangeScene } from '../support/scenes.ts';
import recorded from './fixtures/scikit-learn-ward.json' with { type: 'json' };

// Recorded from `ward_tree` with `grid_to_graph`, by bench/peers/segment.py.
test.each([1, 3, 31])('merges as scikit-learn does, with %i bands', async (bands) => {
  const image = cells(12, 10, bands, { seed: bands, count: 4, noise: 9, Type: Float64Array });
  expect([...(await buildHierarchy(image, { method: 'ward' })).children]).toEqual(recorded[bands]);
});

test('the curve holds the mean squared error of each of its levels', async () => {
  const image = cells(30, 20, 3);
  const tree = await buildHierarchy(image, { method: 'ward' });
  const { curve } = await tree.cut();
  expect(curve.length).toBeGreaterThan(30);
  for (const { regions, meanSquaredError } of curve.filter((_, i) => i % 7 === 0)) {
    const { labels } = await tree.cut({ regions });
    const means = regionsOf(image, labels);
    const error = image.data.reduce(
      (sum, value, i) => sum + (value - means.get(labels[Math.floor(i / 3)]).mean[i % 3]) ** 2,
      0,
    );
    expect(meanSquaredError).toBeCloseTo(error / 600, 6);
  }
});

/** The label that holds most of a part, and its share of the part. */
function mainRegion(labels, isInPart) {
  const inPart = labels.filter((_, pixel) => isInPart(pixel)).sort();
  const label = inPart[inPart.length >> 1];
  return { label, share: inPart.filter((each) => each === label).length / inPart.length };
}

test('by normals, each plane of a noisy scene is one region and a dome is several', async () => {
  const scene = rangeScene(160, 0.2);
  const { labels, regions } = await segment(scene, { method: 'ward', features: 'normals', pixelPitch: 1 });
  const planes = [1, 2, 3, 4, 5, 6].map((part) => mainRegion(labels, (pixel) => scene.parts[pixel] === part));
  expect(new Set(planes.map(({ label }) => label)).size).toBe(6);
  for (const { share } of planes) expect(share).toBeGreaterThan(0.93);
  expect(mainRegion(labels, (pixel) => scene.parts[pixel] === 0).share).toBeLessThan(0.3);
  // Means stay heights.
  expect(regions[0].mean[0]).toBeCloseTo(100, 0);
});

test("a camera's depths of a floor and a wall give two regions, though depth is not linear in either", async () => {
  const depthAt = (x, y) => ((x * 7 + y * 3) % 53 ? Math.min(3000, 500 / Math.max((y - 20) / 100, 0.01)) : 0);
  const image = paint(120, 90, 1, depthAt, Uint16Array);
  const { regions } = await segment(image, { method: 'ward', features: 'normals', focalLength: 100, nodata: 0 });
  expect(regions.map(({ box }) => [box.y, box.y + box.height])).toEqual([
    [0, 37],
    [37, 90],
  ]);
});

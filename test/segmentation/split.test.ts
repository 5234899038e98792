import { describe, expect, test } from 'vitest';
import { buildHierarchy, segment, segmentAndSplit } from '../../src/segmentation/index.ts';

const size = 96;
/** Three dark squares of rising contrast on a noisy ground, with a hole of invalid pixels. */
function scene() {
  const data = Uint8Array.from({ length: size * size }, (_, pixel) => {
    const [x, y] = [pixel % size, Math.floor(pixel / size)];
    const depth = y >= 20 && y < 28 && x % 32 >= 12 && x % 32 < 20 ? [10, 25, 90][x >> 5] : 0;
    return 150 - depth + (Math.imul(pixel * pixel, 2654435761) >>> 29);
  });
  return { width: size, height: size, bands: 1, data, valid: data.map((_, pixel) => Number(pixel >> 3 !== 700)) };
}

/** Floods each piece of equal label and key from its first pixel. */
function floodedPieces(labels, keys) {
  const pieces = new Uint32Array(labels.length);
  let count = 0;
  labels.forEach((label, seed) => {
    if (!label || pieces[seed]) return;
    count++;
    for (const waiting = [seed]; waiting.length > 0; ) {
      const pixel = waiting.pop();
      if (pieces[pixel] !== 0 || labels[pixel] !== label || keys[pixel] !== keys[seed]) continue;
      pieces[pixel] = count;
      waiting.push(pixel - size, pixel + size);
      if (pixel % size > 0) waiting.push(pixel - 1);
      if (pixel % size < size - 1) waiting.push(pixel + 1);
    }
  });
  return pieces;
}

describe.each(['inspection', 'perceptual', 'ward'])('splitting the regions of %s', (method) => {
  test.each([1, 2, 3])('gives the connected pieces of equal label and key, seed %i', async (seed) => {
    const keys = Uint32Array.from(
      { length: size * size },
      (_, pixel) => Math.imul((pixel >> seed) ** 2, 40503 * 40507) >>> 31,
    );
    const own = await segment(scene(), { method });
    let parts;
    const split = await segmentAndSplit(scene(), { method }, (given) => {
      parts = given;
      return keys;
    });
    expect(parts.labels).toEqual(own.labels);
    expect(split.labels).toEqual(floodedPieces(own.labels, keys));
    const salienceByPixel = ({ labels, regions }) => Array.from(labels, (label) => regions[label - 1]?.salience);
    expect(salienceByPixel(split)).toEqual(salienceByPixel(own));
    const hierarchy = await buildHierarchy(scene(), { method });
    expect((await hierarchy.cut({}, () => keys)).S).toBe(split.S);
  });
});

test('the salience of one run tells what every sensitivity marks', async () => {
  const { regions, labels } = await segment(scene());
  const counts = new Set();
  for (const sensitivity of [0, 0.1, 0.3, 1, 3, 10]) {
    const run = await segment(scene(), { sensitivity });
    expect(run.labels).toEqual(labels);
    expect(run.regions.map(({ salient }) => salient)).toEqual(
      regions.map(({ salience }) => salience * sensitivity >= 1),
    );
    counts.add(run.salientCount);
  }
  expect(counts.size).toBeGreaterThan(2);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { separate } from '../../src/grading/objects/separate.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { paint } from '../support/scenes.ts';
import '../support/seed.ts';

const side = 120;
const disc = (cx, cy, radius) => (x, y) => Math.hypot(x - cx, y - cy) < radius;
const oval = (cx, cy, a, b) => (x, y) => Math.hypot((x - cx) / a, (y - cy) / b) < 1;
const union =
  (...shapes) =>
  (x, y) =>
    shapes.some((shape) => shape(x, y));
const without =
  (shape, ...holes) =>
  (x, y) =>
    shape(x, y) && !union(...holes)(x, y);

/** Turned about the frame's middle. */
function maskOf(shape, degrees = 0) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const isSet = (x, y) => shape((x - 59.5) * cos - (y - 59.5) * sin, (x - 59.5) * sin + (y - 59.5) * cos);
  return paint(side, side, 1, isSet, Uint8Array).data;
}

const ring = Array.from({ length: 6 }, (_, i) =>
  disc(35 * Math.cos((i * Math.PI) / 3), 35 * Math.sin((i * Math.PI) / 3), 18),
);

test.each([
  ['nothing', () => false, 0],
  ['a full frame', () => true, 1],
  ['a lemon with two tips', union(oval(0, 0, 42, 30), disc(44, 0, 9), disc(-43, 0, 6)), 1],
  ['a fruit with a knob on its stalk', union(disc(-10, 0, 35), oval(30, 0, 15, 2), disc(45, 0, 6)), 1],
  ['a fruit with a deep bite', without(oval(0, 0, 50, 32), disc(0, 24, 28)), 1],
  ['a fruit with a large hole', without(oval(0, 0, 52, 32), disc(0, 0, 22)), 1],
  ['a fruit with three holes', without(disc(0, 0, 50), disc(22, 0, 12), disc(-12, 20, 12), disc(-12, -20, 12)), 1],
  ['an apple with a dent at each end', without(disc(0, 0, 45), disc(0, 46, 11), disc(0, -46, 11)), 1],
  ['a banana', without(disc(0, 20, 52), disc(0, 45, 55), (_, y) => y > 12), 1],
  ['a wavy sausage', (x, y) => Math.abs(x) < 52 && Math.abs(y - 9 * Math.sin(x / 12)) < 10, 1],
  ['a pear', union(disc(-15, 0, 30), oval(15, 0, 35, 17)), 1],
  ['two that touch', union(disc(-25, 0, 26), disc(25, 0, 26)), 2],
  ['two that overlap by a fifth', union(disc(-21, 0, 26), disc(21, 0, 26)), 2],
  ['a small and a large', union(disc(-18, 0, 36), disc(31, 0, 14)), 2],
  ['two long ones side by side', union(oval(0, -19, 45, 20), oval(6, 19, 45, 20)), 2],
  ['two that touch, one with a hole', without(union(disc(-25, 0, 26), disc(25, 0, 26)), disc(27, 3, 12)), 2],
  ['six around one', union(disc(0, 0, 18), ...ring), 7],
  ['one that the edge cuts', disc(55, 0, 40), 1],
  ['two that the edge cuts where they touch', union(disc(55, -24, 25), disc(55, 24, 25)), 2],
])('%s: the count is right at any angle', (name, shape, count) => {
  const angles = name.includes('edge') ? [0, 90, 180, 270] : [0, 17, 45, 90, 128, 200];
  expect(angles.map((degrees) => separate(maskOf(shape, degrees), side, side).count)).toEqual(angles.map(() => count));
});

test('simulated fruit that touch keep their own areas', () => {
  for (let seed = 1; seed <= 8; seed++) {
    const options = { fruit: 5, layout: seed % 2 ? 'row' : 'cluster', elongation: 1 + (seed % 3) / 4, smooth: true };
    const { objects } = simulateFrame({ width: 260, height: 200, bands: 1, seed, ...options });
    const { labels, count } = separate(objects, 260, 200);
    expect(count).toBe(5);
    for (let fruit = 1; fruit <= 5; fruit++) {
      const found = labels.filter((_, pixel) => objects[pixel] === fruit).sort();
      const label = found[found.length >> 1];
      expect(found.filter((other) => other !== label).length / found.length).toBeLessThan(0.04);
    }
  }
});

test('any mask is labelled whole, in order of first appearance', () => {
  const masks = fc
    .tuple(fc.integer({ min: 1, max: 14 }), fc.integer({ min: 1, max: 14 }))
    .chain(([width, height]) =>
      fc.tuple(fc.constant(width), fc.uint8Array({ max: 3, minLength: width * height, maxLength: width * height })),
    );
  fc.assert(
    fc.property(masks, ([width, mask]) => {
      const { labels, count } = separate(mask, width, mask.length / width);
      expect([...labels].map(Boolean)).toEqual([...mask].map(Boolean));
      expect([...new Set(labels)].filter(Boolean)).toEqual(Array.from({ length: count }, (_, i) => i + 1));
    }),
  );
});

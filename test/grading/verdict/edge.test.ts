import { expect, test } from 'vitest';
import { inspect, teach } from '../../../src/index.ts';
import { simulateExample } from '../../../src/simulator/examples.ts';

const scene = { width: 256, height: 256, fruit: 3, layout: 'cluster', stalks: true, diameter: 80 };
const framesOf = (kind, count, first, changes = {}) =>
  Array.from(
    { length: count },
    (_, index) => simulateExample(kind, { ...scene, ...changes, index: first + index }).image,
  );

test("sound fruit that the frame's edge cuts is rejected little more often than whole fruit", async () => {
  const model = await teach({ sound: framesOf('sound', 20, 0), empty: framesOf('empty', 6, 50) });
  const frames = [
    ...framesOf('sound', 30, 100, { layout: 'row', diameter: 92 }),
    ...framesOf('sound', 30, 100, { cut: true }),
  ];
  const objects = (await Promise.all(frames.map((image) => inspect(image, model)))).flatMap((found) => found.objects);
  const cut = objects.filter(({ touchesEdge }) => touchesEdge);
  expect(cut.length).toBeGreaterThan(90);
  const rejected = (some) => some.filter(({ verdict }) => verdict === 'reject').length / some.length;
  // The rows' fruit is larger than the taught one, so more of it is rejected, cut or not.
  expect(rejected(cut)).toBeLessThan(Math.min(rejected(objects.filter(({ touchesEdge }) => !touchesEdge)) + 0.05, 0.2));
});

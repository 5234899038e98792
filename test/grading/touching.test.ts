import { expect, test } from 'vitest';
import { inspect, teach } from '../../src/library/grading.ts';
import { simulateExample } from '../../src/simulator/examples.ts';

const goods = { diameter: 80, elongation: 1.3 };
const singles = (kind, length) =>
  Array.from({ length }, (_, index) => simulateExample(kind, { ...goods, width: 128, height: 128, index }).image);

test('a model that was taught on single fruit finds, measures and passes those of a cluster', async () => {
  const model = await teach({ sound: singles('sound', 24), empty: singles('empty', 6) });
  const verdicts = [];
  for (const seed of [2, 3, 4]) {
    const frame = simulateExample('sound', { ...goods, width: 340, height: 340, fruit: 6, layout: 'cluster', seed });
    const { objects } = await inspect(frame.image, model);
    const truths = frame.measure();
    expect(objects).toHaveLength(6);
    for (const { centroid, area, verdict } of objects) {
      const truth = truths[frame.objects[340 * Math.round(centroid.y) + Math.round(centroid.x)] - 1];
      expect(Math.abs(area / truth.area - 1)).toBeLessThan(0.05);
      verdicts.push(verdict);
    }
  }
  expect(verdicts.filter((verdict) => verdict === 'reject').length).toBeLessThanOrEqual(3);
});

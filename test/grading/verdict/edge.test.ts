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
  const rejected = async (changes) => {
    const results = await Promise.all(framesOf('sound', 40, 100, changes).map((image) => inspect(image, model)));
    const objects = results.flatMap((found) => found.objects);
    const [cut, whole] = [true, false].map((isCut) => objects.filter(({ touchesEdge }) => touchesEdge === isCut));
    expect(cut.length).toBeGreaterThan(50);
    return [cut, whole].map((some) => some.filter(({ verdict }) => verdict === 'reject').length / some.length);
  };
  const [cut, whole] = await rejected({ cut: true });
  expect(cut).toBeLessThan(Math.min(whole + 0.05, 0.15));
  // This fruit is larger than the taught one, so more of it is rejected, cut or not.
  const [largeCut, largeWhole] = await rejected({ layout: 'row', diameter: 92 });
  expect(largeCut).toBeLessThan(largeWhole + 0.05);
});

import { expect, test } from 'vitest';
import { inspect, judge, teach } from '../../src/index.ts';
import { orange, times } from '../grading/verdict/support.ts';

const framesOf = (kind, count, first = 0) => times(count, (index) => orange(kind, first + index).image);

test('judge gives the verdict, score and camera of inspect, and refuses grades', async () => {
  const model = await teach({ sound: framesOf('sound', 20), empty: framesOf('empty', 5, 50) });
  const [sound] = framesOf('sound', 1, 100);
  const covered = { ...sound, data: sound.data.map(() => 0) };
  const verdicts = new Set();
  for (const image of [covered, ...['sound', 'faulty', 'empty'].flatMap((kind) => framesOf(kind, 3, 100))]) {
    for (const options of [{}, { scoreLimit: 50 }]) {
      const { verdict, score, camera } = await inspect(image, model, options);
      expect(await judge(image, model, options)).toEqual({ verdict, score, camera });
      verdicts.add(verdict);
    }
  }
  expect(verdicts).toEqual(new Set(['pass', 'reject', 'empty']));
  await expect(judge(sound, model, { grades: [{ grade: 'any' }] })).rejects.toMatchObject({ code: 'invalid' });
});

// The verdict's figures on real goods. The floors lie a little under what `npm run bench -- lines` measures.
import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { aurocOf } from '../../../src/grading/evaluation.ts';
import { inspect, readImage, teach } from '../../../src/index.ts';
import { dataPath, hasData } from '../../support/data.ts';
import { mapInTurn, readLine } from '../../support/lines.ts';

const read = (folder, step) => readLine(readImage, folder, step);
const rejected = (results) => results.filter(({ verdict }) => verdict === 'reject').length / results.length;
const scoresOf = (results) => results.map(({ score }) => score);

async function figuresOf(line, model, step) {
  const [sound, faulty] = await mapInTurn(['sound', 'faulty'], async (kind) =>
    mapInTurn(await read(`${line}/check/${kind}`, step), ({ image }) => inspect(image, model)),
  );
  return { auroc: aurocOf(scoresOf(sound), scoresOf(faulty)), caught: rejected(faulty), falseRejects: rejected(sound) };
}

const picturesIn = (folder) => mapInTurn(readdirSync(dataPath(folder)), (name) => readImage(dataPath(folder, name)));

describe.skipIf(!hasData)('real lines', { timeout: 180_000 }, () => {
  test.each([
    ['bottles', 2, 0.98, 0.85],
    ['cookies', 1, 0.97, 0.6],
    ['coffee', 3, 0.8, 0.3],
    ['solar-cells', 2, 0.86, 0.55],
    ['tiles', 3, 0.78, 0.3],
    ['paper-flr01', 1, 0.999, 1],
  ])('%s keep their AUROC and the share caught', async (line, step, leastAuroc, leastCaught) => {
    const { auroc, caught, falseRejects } = await figuresOf(
      line,
      await teach({ sound: await read(`${line}/teach/sound`) }),
      step,
    );
    expect(auroc).toBeGreaterThanOrEqual(leastAuroc);
    expect(caught).toBeGreaterThanOrEqual(leastCaught);
    expect(falseRejects).toBeLessThan(0.15);
  });

  describe('lemons', () => {
    let examples;
    let model;
    beforeAll(async () => {
      examples = { sound: await read('lemons/teach/sound'), empty: await read('lemons/teach/empty') };
      model = await teach(examples);
    }, 180_000);

    test('keep their AUROC and the share caught', async () => {
      const { auroc, caught, falseRejects } = await figuresOf('lemons', model, 1);
      expect([auroc > 0.985, caught > 0.94, falseRejects < 0.12]).toEqual([true, true, true]);
    });

    test('stones, plastic, black and white fruit and half fruit are rejected', async () => {
      const results = await mapInTurn(await picturesIn('unusual/foreign'), (image) => inspect(image, model));
      expect(rejected(results)).toBe(1);
    });

    test('twenty faulty ones among the sound examples do not let faults through', async () => {
      const spoilt = await teach({ ...examples, sound: [...examples.sound, ...(await read('lemons/teach/faulty'))] });
      expect((await figuresOf('lemons', spoilt, 4)).caught).toBeGreaterThanOrEqual(0.92);
    });

    test('of five faulty ones among the sound examples, at least four are set aside by name', async () => {
      const misfiled = await read('lemons/teach/faulty', 4);
      const spoilt = await teach({ ...examples, sound: [...examples.sound, ...misfiled] });
      const setAside = spoilt.examples.unlike.filter(({ reason }) => reason.startsWith('set aside'));
      expect(misfiled.filter(({ name }) => setAside.some((each) => each.name === name)).length).toBeGreaterThan(3);
      expect((await figuresOf('lemons', spoilt, 4)).caught).toBeGreaterThanOrEqual(0.92);
    });
  });

  test('a ring passes without its hole in its area, and one with no hole or a wide one is rejected', async () => {
    const [sound, empty] = await mapInTurn(['sound', 'empty'], (kind) => picturesIn(`unusual/ring/teach/${kind}`));
    const model = await teach({ sound, empty });
    const judge = async (name) => (await inspect(await readImage(dataPath('unusual/ring/try', name)), model)).objects;
    const [ring] = await judge('ring.png');
    expect(ring.verdict).toBe('pass');
    expect(ring.area / 6328).toBeCloseTo(1, 1);
    for (const name of ['no-hole.png', 'wide-hole.png'])
      expect(await judge(name)).toMatchObject([{ verdict: 'reject' }]);
  });
});

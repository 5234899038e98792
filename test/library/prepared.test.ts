// An image that `readFrame` or `calibrate` has cropped or binned gives what the whole one gives.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { calibrate, drawPreview, inspect, readImage, teach } from '../../src/index.ts';
import { folderWith } from '../support/archive.ts';
import { segline } from '../support/cli.ts';

async function simulated() {
  const cwd = folderWith();
  await segline('simulate . --examples --count 24 --width 160 --height 160'.split(' '), { cwd });
  const read = (kind) => Promise.all(readdirSync(join(cwd, kind)).map((name) => readImage(join(cwd, kind, name))));
  const [sound, empty, [faulty], [defect]] = await Promise.all(['sound', 'empty', 'faulty', 'marks/defect'].map(read));
  return { sound, empty, faulty, defect };
}

test('a model keeps the bin that its examples were read with, and takes marks of their size', async () => {
  const { sound, empty, faulty, defect } = await simulated();
  const binned = (image) => calibrate(image, { bin: 2 });
  const examples = { sound: sound.map(binned), empty: empty.map(binned) };
  expect(await teach(examples)).toEqual(await teach({ sound, empty }, { bin: 2 }));
  const marked = { image: binned(faulty), marks: { defect: binned(defect) } };
  const model = await teach({ ...examples, faulty: [marked] });
  expect(await inspect(faulty, model)).toMatchObject({ verdict: 'reject', bin: 2 });
});

test('the preview is not cropped or binned twice', async () => {
  const { sound, empty, faulty } = await simulated();
  const selection = { crop: { x: 4, y: 4, width: 152, height: 152 }, bin: 2 };
  const model = await teach({ sound, empty }, selection);
  const draw = async (image) => drawPreview(image, await inspect(image, model));
  expect(await draw(calibrate(faulty, selection))).toEqual(await draw(faulty));
});

test("millimetres allow for the image's own bin", async () => {
  const { sound, empty } = await simulated();
  const model = await teach({ sound, empty });
  const widthMm = async (image) => (await inspect(image, model, { mmPerPixel: 0.5 })).objects[0].widthMm;
  expect((await widthMm(calibrate(sound[0], { bin: 2 }))) / (await widthMm(sound[0]))).toBeCloseTo(1, 1);
});

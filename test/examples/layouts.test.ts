import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findExamples, requireExamples } from '../../src/examples/find.ts';
import { loadExamples } from '../../src/examples/load.ts';
import { recipeOf } from '../../src/pipeline/recipe.ts';
import { UsageError } from '../../src/shared/contracts/errors.ts';
import { box, folderOf, markOf, photo, png, readAll } from './support.ts';

const [spot, crack] = [box(5, 5, 9, 9), box(20, 3, 21, 28)];

test.each([
  ['good', 'bad'],
  ['OK', 'NG'],
  ['Normal', 'Defective'],
  ['normal', 'abnormal'],
])('%s and %s are sound and faulty', async (sound, faulty) => {
  const { kinds, warnings } = await readAll({ [`${sound}/a.png`]: null, [`${faulty}/lot/a.png`]: null });
  expect([kinds, warnings]).toEqual([{ [`${sound}/a.png`]: 'sound', [`${faulty}/lot/a.png`]: 'faulty' }, '']);
});

test("MVTec's train is taught, and its test is checked against its ground truth", async () => {
  const files = {
    'train/good/000.png': null,
    'test/good/000.png': null,
    'test/spot/000.png': null,
    'test/crack/000.png': null,
    'ground_truth/spot/000_mask.png': png(spot),
    'ground_truth/crack/000_mask.png': png(crack),
  };
  expect(await readAll(files)).toEqual({
    kinds: { 'train/good/000.png': 'sound' },
    marks: {},
    warnings: 'Left for evaluate: test/crack, test/good, test/spot.',
  });
  expect(await readAll(files, { use: 'checking' })).toEqual({
    kinds: { 'test/good/000.png': 'sound', 'test/spot/000.png': 'faulty', 'test/crack/000.png': 'faulty' },
    marks: { 'test/spot/000.png': { defect: spot }, 'test/crack/000.png': { defect: crack } },
    warnings: 'Left for teach: train/good.\nTaken as faulty: test/crack, test/spot.',
  });
});

test("Anomalib's normal is taught, and normal_test and abnormal are checked", async () => {
  const files = {
    'normal/1.png': null,
    'normal_test/1.png': null,
    'abnormal/1.png': null,
    'mask/abnormal/1.png': png(spot),
  };
  expect((await readAll(files)).kinds).toEqual({ 'normal/1.png': 'sound' });
  expect(await readAll(files, { use: 'checking' })).toMatchObject({
    kinds: { 'normal_test/1.png': 'sound', 'abnormal/1.png': 'faulty' },
    marks: { 'abnormal/1.png': { defect: spot } },
  });
});

test.each([
  'marks/defect/b.png',
  'marks/Defects/faulty/b.png',
  'marks/defect/b.jpg.png',
  'marks/defect/B_mask.png',
  'marks/defect/mask_b.png',
  'masks/b.png',
  'faulty/b_mask.png',
  'faulty/b-GT.png',
  'faulty/masks/b.png',
  'faulty/b.png',
])('%s is the mask of faulty/b.jpg, and no example', async (path) => {
  const jpeg = photo().jpeg().toBuffer();
  expect(await readAll({ 'sound/b.jpg': jpeg, 'faulty/b.jpg': jpeg, [path]: png(spot) })).toEqual({
    kinds: { 'sound/b.jpg': 'sound', 'faulty/b.jpg': 'faulty' },
    marks: { 'faulty/b.jpg': { defect: spot } },
    warnings: '',
  });
});

test('pictures that are only named like masks stay pictures', async () => {
  const files = { 'sound/face_mask.png': null, 'sound/masks/a.png': null, 'sound/b.png': null, 'sound/b.jpg': null };
  expect(Object.keys((await readAll(files)).kinds).sort()).toEqual(Object.keys(files).sort());
});

test('a kind may be a link to a folder', async () => {
  const folder = await folderOf({ '.elsewhere/a.png': null });
  symlinkSync(join(folder, '.elsewhere'), join(folder, 'sound'), 'junction');
  expect((await findExamples(folder)).examples).toMatchObject([{ name: 'sound/a.png' }]);
});

test('whatever is passed over is named, but for hidden files and a model', async () => {
  const { warnings } = await readAll({
    'sound/a.png': null,
    'sound/a.json': { exposure: 3 },
    'sound/a.txt': '12 ms',
    'sound/b.heic': '',
    'sound/Thumbs.db': '',
    'marks/defect/a.xml': '<annotation/>',
    'loose.png': null,
    'old/a.png': null,
    '.cache/a.png': null,
    'model.json': { format: 'segline-model' },
  });
  expect(warnings.split('\n')).toEqual([
    expect.stringMatching(/^The folder old is passed over/),
    expect.stringMatching(/: loose.png, marks\/defect\/a.xml, sound\/a.json, sound\/a.txt, sound\/b.heic\.$/),
  ]);
});

test.each([
  [{ 'other/a.png': null, 'marks/fat/a.png': png(spot) }, /could mark other\/a.png or sound\/a.png/],
  [{ 'marks/defect/lot-2/a.png': png(spot) }, /picture named lot-2\/a, but the examples hold none/],
  [{ 'marks/a.png': png(spot) }, /in no class's folder/],
  [{ 'other/b.png': null, 'other/b_mask.png': png(spot) }, /b_mask.png is a mask of no class/],
])('a mark whose picture or class is in doubt is refused (%#)', async (files, message) => {
  const error = await readAll({ 'sound/a.png': null, ...files }).catch((found) => found);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test("pictures that only annotations sort, as in YOLO's folders, are refused", async () => {
  const folder = await folderOf({ 'train/images/a.png': null, 'train/labels/a.txt': '0 0.5 0.5 0.2 0.2' });
  await expect(requireExamples(folder, {})).rejects.toThrow(/only the folders train\/images\. Put the pictures/);
});

test('teaching is told when its examples look like mosaics', async () => {
  const checker = markOf((x, y) => (x + y) % 2);
  const { examples } = await findExamples(await folderOf({ 'sound/a.png': png(checker, [120], [60]) }));
  const warningsWith = async (settings) =>
    (await loadExamples(examples, { recipe: recipeOf(settings), contents: {} })).warnings;
  expect(await warningsWith({})).toEqual([expect.stringMatching(/^sound\/a.png: .*--bayer/)]);
  expect(await warningsWith({ bayer: 'RGGB' })).toEqual([]);
});

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Lister } from '../../../src/producer/archive/list-frames.ts';
import { folderWith } from '../../support/archive.ts';

const names = 'a.png B.TIF notes.txt .git/x.png lot1/c.png lot1/deep/d.png lot2/e.hdr lot2/e.raw out/f.png [x].png';
const archive = () => folderWith(Object.fromEntries(names.split(' ').map((name) => [name, name])));

async function list(workingFolder, paths, stack = false) {
  const passedOver = [];
  const options = { excluded: new Set([join(workingFolder, 'out')]), onPassedOver: (kind) => passedOver.push(kind) };
  const frames = [];
  for await (const batch of new Lister({ paths, stack, workingFolder }, options).frames()) frames.push(...batch);
  return { frames, passedOver, names: frames.map((frame) => frame.name).sort() };
}

test('a walk takes each capture once, whatever links lead to it, and not the store', async () => {
  const folder = archive();
  symlinkSync(folder, join(folder, 'lot1/circle'));
  const { names, passedOver } = await list(folder, ['.']);
  expect(names).toEqual(['B.TIF', '[x].png', 'a.png', 'lot1/c.png', 'lot1/deep/d.png', 'lot2/e.hdr']);
  expect(passedOver).toEqual(['sidecars']);
});

test.each([
  ['*.png', ['[x].png', 'a.png']],
  ['lot1/**/*.png', ['c.png', 'deep/d.png']],
  ['lot?/*.{png,raw}', ['lot1/c.png', 'lot2/e.hdr']],
  ['lot[1]', ['lot1/c.png', 'lot1/deep/d.png']],
  ['[x].png', ['[x].png']],
])('%s finds %j', async (glob, expected) => expect((await list(archive(), [glob])).names).toEqual(expected));

test('either half of an ENVI pair, or its folder, is the same frame', async () => {
  const { frames } = await list(archive(), ['lot2/e.raw', 'lot2/e.hdr', 'lot2']);
  expect(frames.map((frame) => frame.files.length)).toEqual([2, 2, 2]);
  expect(new Set(frames.map((frame) => frame.id)).size).toBe(1);
});

test('an input that finds nothing becomes a frame, to fail by name', async () => {
  const { frames } = await list(archive(), ['a.png', 'gone.png', '*.jpg']);
  expect(frames.map(({ name, files }) => [name, files[0].version !== ''])).toEqual([
    ['a.png', true],
    ['gone.png', false],
    ['*.jpg', false],
  ]);
});

test('with --stack each folder is a frame, with its bands in natural order', async () => {
  const folder = folderWith({ 'one/b10.png': '', 'one/b2.png': '', 'two/b1.png': '' });
  const { frames } = await list(folder, ['.'], true);
  expect(frames.map(({ input }) => input)).toEqual([join(folder, 'one'), join(folder, 'two')]);
  expect(frames[0].files.map(({ address }) => address)).toEqual([
    join(folder, 'one/b2.png'),
    join(folder, 'one/b10.png'),
  ]);
});

test("a Specim capture's folder is one frame, and without its raw cube the reflectance is", async () => {
  const raw = ['7', 'DARKREF_7', 'WHITEREF_7', 'WHITEDARKREF_7'].flatMap((stem) => [
    `capture/${stem}.hdr`,
    `capture/${stem}.raw`,
  ]);
  const made = [
    '7.png',
    'manifest.xml',
    'results/REFLECTANCE_7.hdr',
    'results/REFLECTANCE_7.dat',
    'results/REFLECTANCE_7.png',
    'results/RGBSCENE_7.png',
  ];
  const paths = [...[...raw, ...made].map((path) => `apple/${path}`), ...made.map((path) => `pear/${path}`), '8/8.png'];
  const folder = folderWith(Object.fromEntries(paths.map((path) => [path, ''])));
  const { names, frames } = await list(folder, ['.']);
  expect(names).toEqual(['8/8.png', 'apple/capture/7.hdr', 'pear/results/REFLECTANCE_7.hdr']);
  expect(frames.find((frame) => frame.white).white).toHaveLength(4);
  expect((await list(folder, ['apple/results'])).names).toEqual(['REFLECTANCE_7.hdr']);
  expect((await list(folder, ['apple/*.png'])).names).toEqual(['7.png']);
});

import { mkdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, smallPng, writeFiles } from '../../support/archive.ts';
import { jsonLines, segline } from '../../support/cli.ts';

function archiveWith(files) {
  const cwd = folderWith(files);
  const command = (words) => segline([...words.split(' '), '--out', 'out'], { cwd });
  const table = async (flags = '') => jsonLines((await command(`export night --format jsonl${flags}`)).stdout);
  return {
    cwd,
    command,
    table,
    run: (inputs = 'in') => command(`run ${inputs} --run night --concurrency 1`),
    inputs: async (flags?) => (await table(flags)).map(({ input }) => input.slice(cwd.length + 1)).sort(),
    remove: (path) => rmSync(join(cwd, path), { recursive: true }),
    move(from, to) {
      mkdirSync(dirname(join(cwd, to)), { recursive: true });
      renameSync(join(cwd, from), join(cwd, to));
    },
  };
}

const [a, b, c] = await Promise.all([1, 2, 3].map((seed) => smallPng(seed)));

test('a moved input counts once, a failure that is taken out clears, and a result outlives its input', async () => {
  const archive = archiveWith({ 'in/a.png': a, 'in/b.png': b, 'in/c.png': c, 'in/bad.png': 'no image' });
  expect((await archive.run()).status).toBe(1);
  const before = new Date().toISOString();
  archive.move('in/a.png', 'in/done/a.png');
  archive.move('in/b.png', 'in/renamed.png');
  for (const path of ['in/c.png', 'in/bad.png']) archive.remove(path);

  const second = await archive.run('./in/');
  expect(second).toMatchObject({ status: 0, stdout: expect.stringMatching(/2 inputs.*\n.*1 failure.*\n.*1 result/) });
  const standing = ['in/c.png', 'in/done/a.png', 'in/renamed.png'];
  expect(await archive.inputs()).toEqual(standing);
  expect(await archive.inputs(' --all-versions')).toHaveLength(6);
  expect(await archive.inputs(` --until ${before}`)).toEqual(['in/a.png', 'in/b.png', 'in/bad.png', 'in/c.png']);

  archive.remove('out/night/record');
  await archive.command('runs rebuild night');
  expect(await archive.inputs()).toEqual(standing);

  archive.move('in/done/a.png', 'in/a.png');
  expect((await archive.run()).stdout).toMatch(/2 frames, 2 done earlier/);
  archive.remove('out/night/record');
  await archive.command('runs rebuild night');
  expect(await archive.inputs()).toEqual(['in/a.png', 'in/c.png', 'in/renamed.png']);
});

test('a copy is no move, nor is a new lot whose files have the names, sizes and times of the last', async () => {
  const archive = archiveWith({ 'in/7/1.png': a, 'in/7/2.png': a, 'in/b.png': b });
  const unpack = (...paths) => paths.forEach((path) => utimesSync(join(archive.cwd, path), 1e9, 1e9));
  unpack('in/7/1.png', 'in/7/2.png', 'in/b.png');
  await archive.run();
  archive.remove('in/7');
  writeFiles(archive.cwd, { 'in/8/1.png': a, 'in/copy/b.png': b });
  unpack('in/8/1.png', 'in/copy/b.png');
  await archive.run();
  expect(await archive.inputs()).toEqual(['in/7/1.png', 'in/7/2.png', 'in/8/1.png', 'in/b.png', 'in/copy/b.png']);
});

test('a list keeps the result of an input that was cleared away, and loses a failure that is struck off', async () => {
  const archive = archiveWith({ 'a.png': a, 'b.png': b, 'bad.png': 'no', 'list.txt': 'a.png\nb.png\nbad.png\n' });
  await archive.run('--list list.txt');
  archive.remove('a.png');
  writeFiles(archive.cwd, { 'list.txt': 'a.png\nb.png\n' });
  expect(await archive.run('--list list.txt')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 result'),
  });
  expect(await archive.table()).toMatchObject([{ errorCode: null, name: 'a.png' }, { name: 'b.png' }]);
});

import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { folderWith, numberedPngs, readJson, writeFiles } from '../../support/archive.ts';
import { jsonLines, segline } from '../../support/cli.ts';

test('prune removes the pictures of old frames, and nothing else', async () => {
  const cwd = folderWith({ ...(await numberedPngs(3)), 'in/bad.png': 'no image' });
  const command = (words) => segline([...words.split(' '), '--out', 'out'], { cwd });
  const run = () => command('run in --run night --outputs edges --json');
  const files = () => globSync('**', { cwd }).sort();
  const old = jsonLines((await run()).stdout).find(({ result }) => result).result;
  const finishedAt = new Date(Date.now() - 3 * 86_400_000).toISOString();
  writeFileSync(old, JSON.stringify({ ...readJson(old), finishedAt }));
  writeFiles(cwd, { 'out/night/frames/in-hand.png-f0/labels.png': 'not yet published' });
  const [before, result] = [files(), readFileSync(old, 'utf8')];

  const refusals = await Promise.all(['runs prune night', 'runs prune night --older-than 30'].map(command));
  expect(refusals.map(({ status }) => status)).toEqual([2, 2]);
  const { stdout } = await command('runs prune night --older-than 2d --json');
  expect(JSON.parse(stdout)).toEqual({ frames: 1, files: 3, kept: 3 });
  const removed = before.filter((file) => !files().includes(file));
  expect(removed.map((file) => basename(file))).toEqual(['edges.png', 'labels.png', 'preview.jpg']);
  expect(join(cwd, removed[0], '../result.json')).toBe(old);

  // A pruned frame is still a finished one.
  await run();
  expect(readFileSync(old, 'utf8')).toBe(result);
  expect(files()).not.toContain(removed[0]);
});

test('frames that were pruned whole still count, and no command does them again', async () => {
  const cwd = folderWith({ ...(await numberedPngs(2)), 'in/deep/bad.png': 'no image' });
  const command = async (words) => (await segline([...words.split(' '), '--out', 'out', '--json'], { cwd })).stdout;
  const left = () => globSync('frames/**', { cwd: join(cwd, 'out/night'), onlyFiles: false });
  await command('run in --run night --concurrency 1');
  const status = await command('runs status night');
  const prune = async (age) => JSON.parse(await command(`runs prune night --older-than ${age} --whole-frames`));
  expect(await prune('1h')).toMatchObject({ frames: 0, kept: 3 });
  expect(await prune('0')).toMatchObject({ frames: 3, files: 7, kept: 0 });
  expect(left()).toEqual([]);

  for (const words of ['run in --run night', 'runs resume night', 'runs retry night']) await command(words);
  expect([left(), await command('runs status night')]).toEqual([[], status]);
});

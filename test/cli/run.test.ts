import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { progressLine } from '../../src/cli/output/progress.ts';
import { readImage, segment } from '../../src/index.ts';
import { folderWith, numberedPngs, readJson, smallPng, writeFiles } from '../support/archive.ts';
import { jsonLines, segline, startSegline } from '../support/cli.ts';
import { until } from '../support/until.ts';

async function run(cwd, ...args) {
  const ending = await segline(['run', '--out', 'out', '--json', '--concurrency', '1', ...args], { cwd });
  return { ...ending, lines: jsonLines(ending.stdout).sort((a, b) => (a.input < b.input ? -1 : 1)) };
}
const beside = (line, name) => join(dirname(line.result), name);

test("publishes the library's labels and measures, and a bad file fails alone", async () => {
  const cwd = folderWith({ 'in/lot/a.png': await smallPng(), 'in/z.png': 'no image', 'in/notes.txt': '' });
  const { status, lines, stderr } = await run(cwd, 'in', '--regions', '4');
  const [good, bad] = lines;
  expect(status).toBe(1);
  expect(bad).toEqual({
    input: join(cwd, 'in/z.png'),
    status: 'failed',
    error: { code: expect.any(String), message: expect.stringContaining('z.png') },
  });
  expect(stderr).toMatch(/Passed over: sidecars \(1\)[^]*z\.png[^]*segline runs retry/);
  expect(good.result).toMatch(/out\/\w+-\w{8}\/frames\/lot\/a\.png-\w+\/result\.json$/);
  expect(readdirSync(dirname(good.result)).sort()).toEqual(['labels.png', 'preview.jpg', 'result.json']);

  const { labels, timingsMs: _, ...measures } = await segment(await readImage(good.input), { regions: 4 });
  const result = readJson(good.result);
  expect(result).toMatchObject({
    ...JSON.parse(JSON.stringify(measures)),
    version: 1,
    input: good.input,
    bands: 3,
    labels: 'labels.png',
  });
  expect(Object.keys(result.timingsMs).join(' ')).toBe('read decode initialise merge select finish encode publish');
  expect([...(await readImage(beside(good, 'labels.png'))).data]).toEqual([...labels]);
});

test('the same command redoes only what has changed or was deleted, even without the record', async () => {
  const cwd = folderWith({ ...(await numberedPngs(3)), 'in/bad.png': '' });
  const first = await run(cwd, '.');
  const labelsTime = () => statSync(beside(first.lines[0], 'labels.png')).mtimeMs;
  const written = labelsTime();
  rmSync(first.lines[1].result);
  writeFiles(cwd, { 'in/002.png': await smallPng(9) });

  const second = await run(cwd, '.');
  expect(second.stderr).toMatch(/4 frames, 2 done in .*, 2 done earlier/);
  expect(second.lines.map((line, at) => line.result === first.lines[at].result)).toEqual([true, true, false, true]);
  expect(existsSync(first.lines[1].result)).toBe(true);

  rmSync(join(cwd, 'out', readdirSync(join(cwd, 'out'))[0], 'record'), { recursive: true });
  expect((await run(cwd, '.')).lines).toEqual(second.lines);
  expect(labelsTime()).toBe(written);
});

test("a mask counts by its contents, and a run's name is never reused with another recipe", async () => {
  const maskOf = (rows) =>
    sharp(Buffer.alloc(32 * 32).fill(255, 0, 32 * rows), { raw: { width: 32, height: 32, channels: 1 } })
      .png()
      .toBuffer();
  const cwd = folderWith({
    'in/a.png': await smallPng(),
    'in/mask.png': await maskOf(10),
    'copy.png': await maskOf(10),
    'other.png': await maskOf(20),
  });
  const { lines } = await run(cwd, 'in', '--mask', 'in/mask.png');
  expect(lines).toHaveLength(1);
  expect((await readImage(beside(lines[0], 'labels.png'))).data.indexOf(0)).toBe(320);
  expect((await run(cwd, 'in/a.png', '--mask', 'copy.png')).lines).toEqual(lines);

  const refused = await run(cwd, 'in', '--mask', 'other.png', '--sigma', '5', '--run', readJson(lines[0].result).run);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/sigma is 10, not 5.*mask is/) });
});

test('what cannot work is found out before any work', async () => {
  const cwd = folderWith({ 'a.png': await smallPng(), 'empty/x.txt': '', file: '' });
  const endings = await Promise.all([
    run(cwd, 'typo'),
    run(cwd, 'a.png', '--mask', 'empty/x.txt'),
    run(cwd, 'a.png', '--out', 'file/out'),
    run(cwd, 'empty', '--out', 'other'),
  ]);
  expect(endings.map(({ status, stderr }) => `${status} ${stderr}`)).toEqual(
    [/^2 .*typo does not exist/, /^2 .*--mask/, /^1 .*cannot be written/, /^1 .*No image/].map((form) =>
      expect.stringMatching(form),
    ),
  );
  expect(existsSync(join(cwd, 'out'))).toBe(false);
});

test('work starts while a list is still coming, and its columns become tags', async () => {
  const cwd = folderWith(await numberedPngs(2));
  const running = startSegline(['run', '--list', '-', '--out', 'out', '--json'], { cwd, input: null });
  running.child.stdin.write('path;lot\nin/000.png;7\n');
  const [line] = await until(
    'the first result',
    () => running.output.stdout.endsWith('\n') && jsonLines(running.output.stdout),
  );
  expect(readJson(line.result).tags).toEqual({ lot: '7' });
  running.child.stdin.end('in/001.png;8\nin/000.png;7\n');
  const { status, stdout } = await running.ended;
  expect([status, jsonLines(stdout).length]).toEqual([0, 2]);
});

test('a dry run counts and estimates, and writes nothing', async () => {
  const cwd = folderWith(await numberedPngs(9));
  const [line] = (await run(cwd, 'in/000.png')).lines;
  const files = () => readdirSync(join(cwd, 'out'), { recursive: true });
  const before = files();
  const [estimate] = (await run(cwd, 'in', '--dry-run')).lines;
  expect(estimate).toMatchObject({ listed: 9, done: 1, pending: 8 });
  const frameBytes = readdirSync(dirname(line.result)).reduce(
    (sum, name) => sum + readFileSync(beside(line, name)).length,
    0,
  );
  expect(estimate.bytes / (8 * frameBytes)).toSatisfy((ratio) => ratio > 0.7 && ratio < 1.6);
  expect(estimate.seconds).toBeGreaterThan(0);
  expect(files()).toEqual(before);
});

test('the bar shows the rate and the time left', () => {
  const counts = { listed: 4000, pending: 3000, failed: 2 };
  expect(progressLine({ counts, isListed: true }, 20)).toBe(
    '██████░░░░░░░░░░░░░░░░░░  1,000/4,000  20 frames/s  2 min 30 s left  2 failed',
  );
});

// What the record makes of frames that a real model judged: the one of the upgrade tests, with its examples.
import { cpSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { folderWith } from '../support/archive.ts';
import { jsonLines, segline } from '../support/cli.ts';

const fixture = 'test/upgrade/fixtures/0.2.0';
const model = join(process.cwd(), fixture, 'oranges.json');

function commandsIn(cwd) {
  const command = (words) => segline([...words.split(' '), '--out', 'out'], { cwd });
  return {
    command,
    judge: (words) => segline([...words.split(' '), '--model', model, '--out', 'out', '--json'], { cwd }),
    table: async (words) => jsonLines((await command(`export ${words} --format jsonl`)).stdout),
  };
}

test("an evaluation's tables hold what its folder holds now", async () => {
  const cwd = folderWith();
  cpSync(join(fixture, 'others'), join(cwd, 'others'), { recursive: true });
  const { judge, table } = commandsIn(cwd);
  await judge('evaluate others --run check');
  renameSync(join(cwd, 'others/sound/frame-000001.jpg'), join(cwd, 'others/faulty/frame-000001.jpg'));
  for (const path of ['others/sound/frame-000002.jpg', 'others/empty']) rmSync(join(cwd, path), { recursive: true });
  expect(JSON.parse((await judge('evaluate others --run check')).stdout).frames).toBe(13);
  expect(await table('check --by truth')).toMatchObject([
    { tag_truth: 'faulty', frames: 7, passFrames: 1 },
    { tag_truth: 'sound', frames: 6 },
  ]);
});

test('--keep rejects gives the same totals and objects from far fewer files, and resumes', async () => {
  const pictures = ['faulty/frame-000013.jpg', 'empty/frame-000019.jpg', ...Array(40).fill('sound/frame-000001.jpg')];
  const cwd = folderWith(
    Object.fromEntries(pictures.map((path, at) => [`in/${at}.jpg`, readFileSync(join(fixture, 'others', path))])),
  );
  const { command, judge, table } = commandsIn(cwd);
  await judge('run in --run all');
  const lines = jsonLines((await judge('run in --run few --keep rejects')).stdout);
  const kept = lines.filter(({ result }) => result);
  for (const { result } of kept) expect(statSync(result).size).toBeGreaterThan(0);
  expect(kept.map(({ verdict }) => verdict)).toContain('reject');
  expect(kept.length).toBeLessThan(8);
  expect(globSync('few/record/**', { cwd: join(cwd, 'out') }).length).toBeLessThan(4);

  const without = (rows) => rows.map((row) => ({ ...row, receivedAt: 0 }));
  const [totals, objects] = await Promise.all([table('all --by model'), table('all --rows objects')]);
  expect(totals).toMatchObject([{ objects: 41, rejects: 1, emptyFrames: 1 }]);
  await command('runs rebuild few');
  expect((await command('runs resume few')).stdout).toMatch(/42 frames, 42 done earlier/);
  expect(await table('few --by model')).toEqual(totals);
  expect(without(await table('few --rows objects'))).toEqual(without(objects));
  expect((await command('export few --rows regions')).stderr).toContain(`no regions of ${42 - kept.length} frames`);

  rmSync(join(cwd, 'out/few/record'), { recursive: true });
  expect((await command('runs rebuild few')).stderr).toContain('too many rejects');
  await judge('run in --run few --keep rejects');
  expect(await table('few --by model')).toEqual(totals);
}, 180_000);

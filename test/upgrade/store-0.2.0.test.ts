// The fixture is what segline 0.2.0 wrote for simulated frames, all with its model `oranges.json`, which has classes.
// The run `night` has grades, lots and one failure. `check` is an evaluation whose pictures were pruned, and `pruned`
// lost two of its three frames to a prune. The feed `oranges` was killed with two messages owed to a webhook, and one
// posted frame still to do.
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readJson } from '../support/archive.ts';
import { jsonLines } from '../support/cli.ts';
import { renameInto, startWebhook } from '../support/feed.ts';
import { until } from '../support/until.ts';
import { contentsOf, useFixtureOf } from './support.ts';

const { cwd, filesIn, inStore, serve } = useFixtureOf('0.2.0');
const ids = { eighth: 'fbaaa2757d42990b0', ninth: 'ff3ca56282bc3ba2e', posted: 'f8482735a04ecca97' };

const table = async (words) => jsonLines((await inStore(`export ${words} --format jsonl`)).stdout);

test('export shows every object and lot, also once the record is rebuilt', async () => {
  const stored = filesIn('store/night/**/result.json').flatMap((path) => readJson(path).objects);
  expect(stored).toHaveLength(4);
  expect(await table('night --rows objects')).toMatchObject(
    stored.map(({ score, grade, widthMm, classShares }) => ({ score, grade, widthMm, share_peel: classShares.peel })),
  );
  const lots = [
    { tag_lot: '7', frames: 3, failed: 1, objects: 2, rejects: 1, grade_juice: 1, meanWidthMm: 68 },
    { tag_lot: '8', frames: 2, failed: 0, objects: 2, rejects: 2, grade_juice: 0, meanWidthMm: 68.5 },
  ];
  expect(await table('night --by lot')).toMatchObject(lots);
  rmSync(join(cwd, 'store/night/record'), { recursive: true });
  await inStore('runs rebuild night');
  expect(await table('night --by lot')).toMatchObject(lots);
});

test('the page has a frame with its objects, labels and picture', async () => {
  const get = await serve('monitor');
  const frame = '/api/runs/night/frames/f1e8fbf28306b29c2';
  const [stored] = filesIn('store/night/frames/archive/frame-000002*/result.json');
  expect((await (await get(frame)).json()).result).toMatchObject(readJson(stored));
  for (const part of ['labels', 'picture']) expect((await get(`${frame}/${part}`)).status, part).toBe(200);
});

test('the run goes on with its model and grades, and redoes nothing', async () => {
  const earlier = filesIn('store/night/frames/**');
  const before = contentsOf(earlier);
  copyFileSync(join(cwd, 'others/sound/frame-000001.jpg'), join(cwd, 'archive/new.jpg'));
  const { stdout } = await inStore(
    'run archive --run night --model oranges.json --grades grades.json --mm-per-pixel 1',
  );
  expect(stdout).toMatch(/6 frames, 1 done in .*, 5 done earlier/);
  expect(contentsOf(earlier)).toEqual(before);
  expect((await table('night')).at(-1)).toMatchObject({ name: 'new.jpg', verdict: 'pass', objectCount: 1 });
});

test('pruned frames keep their rows, and are not done again', async () => {
  expect((await inStore('run old --run pruned --model oranges.json')).stdout).toMatch(/3 frames, 3 done earlier/);
  expect((await table('pruned')).map(({ verdict, result }) => [verdict, result !== null])).toEqual([
    ['reject', false],
    ['reject', false],
    ['pass', true],
  ]);
  expect(await table('pruned --rows objects')).toMatchObject([{ name: 'frame-000007.jpg' }]);
});

test('the evaluation goes on, and its model judges the same frames no worse', async () => {
  const evaluate = async (run) =>
    JSON.parse((await inStore(`evaluate others --model oranges.json --json --run ${run}`)).stdout);
  const results = filesIn('store/check/**/result.json');
  expect(await evaluate('check')).toMatchObject({ frames: 15, auroc: 1 });
  expect(filesIn('store/check/**/result.json')).toEqual(results);

  expect(await evaluate('again')).toMatchObject({ frames: 15, auroc: 1 });
  const verdictsOf = async (run) => (await table(run)).map(({ name, verdict }) => `${name} ${verdict}`).sort();
  expect(await verdictsOf('again')).toEqual(await verdictsOf('check'));
  const [before, now] = await Promise.all(['check', 'again'].map((run) => table(`${run} --rows objects`)));
  expect(now).toHaveLength(14);
  for (const { name, area, defectCount, share_peel } of now) {
    const earlier = before.find((object) => object.name === name);
    expect(area / earlier.area, name).toBeCloseTo(1, 1);
    expect(share_peel, name).toBeCloseTo(earlier.share_peel, 1);
    expect(defectCount > 0, name).toBe(earlier.defectCount > 0);
  }
});

test('the feed goes on: it sends what was owed, does the posted frame, and repeats nothing', async () => {
  const hook = await startWebhook();
  await serve(`feed camera --run oranges --line oranges --model oranges.json --concurrency 1 --webhook ${hook.url}`);
  await until('the owed messages, and that of the posted frame', () => hook.messages.length >= 3);
  renameInto(join(cwd, 'camera'), 'new.jpg', readFileSync(join(cwd, 'others/faulty/frame-000013.jpg')));
  await until('the new frame', () => hook.messages.some(({ input }) => input.endsWith('new.jpg')));
  const earlier = hook.messages.slice(0, -1);
  expect(earlier.map(({ id }) => id).sort()).toEqual(Object.values(ids).sort());
  expect(earlier.find(({ id }) => id === ids.posted)).toMatchObject({ tags: { lot: '7' }, objects: [{ number: 1 }] });
  expect(hook.messages.at(-1).verdict).toBe('reject');
  expect(filesIn('store/oranges/**/result.json')).toHaveLength(4);
});

test("the feed's run can be switched, while its posted frame keeps the model that it came under", async () => {
  const hook = await startWebhook();
  copyFileSync(join(cwd, 'oranges.json'), join(cwd, 'lenient.json'));
  expect((await inStore('switch oranges --model lenient.json --score-limit 1000')).status).toBe(0);
  await serve(`feed camera --run oranges --line oranges --model oranges.json --concurrency 1 --webhook ${hook.url}`);
  renameInto(join(cwd, 'camera'), 'new.jpg', readFileSync(join(cwd, 'others/faulty/frame-000013.jpg')));
  await until('the earlier messages, and a new one', () => hook.messages.length >= 4);
  expect(hook.messages.find(({ id }) => id === ids.posted).model).toMatch(/^oranges\.json@/);
  const { model, verdict } = hook.messages.find(({ input }) => input.endsWith('new.jpg'));
  expect([model.split('@')[0], verdict]).toEqual(['lenient.json', 'pass']);
});

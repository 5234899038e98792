import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { encodePng } from '../../src/imaging/encode.ts';
import { readImage, segment } from '../../src/index.ts';
import { labelsAtLevel, unpackTree } from '../../src/shared/contracts/label-tree.ts';
import { jsonLines, killCommands, segline } from '../support/cli.ts';
import { startServing, writeRecord } from '../support/monitor.ts';
import { cells, paint } from '../support/scenes.ts';
import { s3Program, startS3 } from '../support/servers.ts';
import { until } from '../support/until.ts';

const folder = mkdtempSync(join(tmpdir(), 'segline-api-'));
const [out, mask] = [join(folder, 'the results'), join(folder, 'mask.png')];
const input = join(folder, "it's $HOME.png");
const scene = (seed) => encodePng(cells(72, 60, 3, { seed, Type: Uint8Array }));
// Two parts, which never join.
const maskImage = paint(72, 60, 1, (x) => (x < 30 || x > 34 ? 255 : 0), Uint8Array);
let monitor;

async function segmented(run, file, ...flags) {
  const { stdout } = await segline(['run', file, '--out', out, '--run', run, '--json', ...flags]);
  const [{ result }] = jsonLines(stdout);
  const path = `runs/${run}/frames/${JSON.parse(readFileSync(result, 'utf8')).id}`;
  await until(`the run ${run} to show`, async () => (await monitor.api(path)).result);
  return { path, stored: dirname(result) };
}

const get = (path) => fetch(`${monitor.url}/api/${path}`);
const treeAt = async (path) => unpackTree(new Uint32Array(await (await get(path)).arrayBuffer()));
function cut(tree, regions) {
  const relabel = labelsAtLevel(tree, regions);
  return [...tree.labels].map((label) => relabel[label]);
}

beforeAll(async () => {
  writeFileSync(input, scene(1));
  writeFileSync(mask, encodePng(maskImage));
  monitor = await startServing(['monitor', '--out', out]);
});
afterAll(() => {
  killCommands();
  rmSync(folder, { recursive: true });
});

describe('the hierarchy', () => {
  it.each(['inspection', 'perceptual', 'ward'])('of %s is cut in the browser as --regions cuts it', async (method) => {
    const { path, stored } = await segmented(method, input, '--method', method, '--mask', mask, '--sigma', '12');
    expect([...(await treeAt(`${path}/labels`)).labels]).toEqual([...(await readImage(`${stored}/labels.png`)).data]);

    const [tree, image] = [await treeAt(`${path}/tree`), await readImage(input)];
    for (const regions of [1, 2, 3, 17, tree.regionCount]) {
      const expected = await segment(image, { method, regions, sigma: 12, mask: maskImage.data });
      expect(cut(tree, regions)).toEqual([...expected.labels]);
      expect(await monitor.api(`${path}/levels/${regions}`)).toMatchObject({
        S: expected.S,
        regions: expected.regions,
      });
    }
  });
});

it('rebuilds the picture only from the version of the input that was segmented', async () => {
  const file = join(folder, 'fleeting.png');
  writeFileSync(file, scene(2));
  const { path, stored } = await segmented('fleeting', file);
  writeFileSync(join(folder, 'rebuilt.png'), Buffer.from(await (await get(`${path}/picture`)).arrayBuffer()));
  expect([...(await readImage(join(folder, 'rebuilt.png'))).data]).toEqual([...(await readImage(file)).data]);

  writeFileSync(file, scene(3));
  for (const part of ['picture', 'tree']) expect((await monitor.api(`${path}/${part}`)).unavailable).toMatch(/changed/);
  rmSync(file);
  expect((await monitor.api(`${path}/picture`)).unavailable).toMatch(/deleted/);
  expect((await get(`${path}/preview`)).headers.get('Content-Type')).toBe('image/jpeg');

  for (const name of ['preview.jpg', 'labels.png']) rmSync(join(stored, name));
  expect((await get(`${path}/preview`)).status).toBe(204);
  expect((await monitor.api(`${path}/labels`)).unavailable).toMatch(/removed/);
});

it('pages through a run, and lists it beside one that cannot be read', async () => {
  const frames = Array.from({ length: 100 }, (_, place) => ({ name: `${place}.png`, receivedAt: 0, finishedAt: 1 }));
  await writeRecord(out, 'hundred', frames);
  mkdirSync(join(out, 'damaged'));
  writeFileSync(join(out, 'damaged', 'run.json'), '{');
  const named = (runs, name) => runs.find((run) => run.name === name);
  const runs = await until('both runs', async () => {
    const { runs } = await monitor.api('runs');
    return named(runs, 'hundred')?.progress && named(runs, 'damaged') && runs;
  });
  expect(named(runs, 'hundred').progress).toMatchObject({ condition: 'finished', counts: { listed: 100 } });
  expect(named(runs, 'damaged').problem).toMatch(/run\.json is damaged/);

  const last = await monitor.api('runs/hundred?order=name&page=99');
  expect(last).toMatchObject({ matches: 100, page: 3 });
  expect(last.frames.map(({ name }) => name)).toEqual(['96.png', '97.png', '98.png', '99.png']);
});

it("answers only for the store's own runs and frames, and only reads", async () => {
  await writeRecord(folder, 'beside', [{ name: 'a.png', receivedAt: 0 }]);
  await writeRecord(out, 'own', []);
  await until('the run to show', async () => (await get('runs/own')).ok);
  for (const path of ['runs/..%2Fbeside', 'line?run=../beside', 'runs/own/frames/..%2F..%2Frun.json/preview']) {
    expect((await monitor.api(path)).error.code).toBe('not-found');
  }
  for (const method of ['POST', 'PUT', 'DELETE']) {
    expect((await fetch(`${monitor.url}/api/runs/own`, { method })).status).toBe(404);
  }
});

it('needs a token beyond loopback, and with one keeps all but the metrics behind it', async () => {
  const open = await segline(['monitor', '--out', out, '--host', '0.0.0.0', '--port', '0']);
  expect(open).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a token') });

  const guarded = await startServing(['monitor', '--out', out, '--token', 'secret']);
  const statusOf = async (path, headers) => (await fetch(guarded.url + path, { headers })).status;
  for (const path of ['/', '/assets/main.js', '/api/runs']) {
    expect([await statusOf(path), await statusOf(path, { Authorization: 'Bearer secret' })]).toEqual([401, 200]);
  }
  expect([await statusOf('/metrics'), await statusOf('/healthz')]).toEqual([200, 200]);
  expect((await guarded.stop()).status).toBe(0);
});

it('tells a store that is missing or has gone from one that waits for its first run', async () => {
  const share = join(folder, 'share');
  const { api } = await startServing(['monitor', '--out', share]);
  const absences = () => Promise.all(['line', 'runs', 'line?run=night'].map(async (path) => (await api(path)).absence));
  expect(await absences()).toEqual(Array(3).fill(expect.stringContaining('share does not exist')));
  mkdirSync(share);
  expect(await absences()).toEqual([undefined, undefined, undefined]);
  await writeRecord(share, 'night', []);
  await until('the run', async () => (await api('line')).line);
  renameSync(share, join(folder, 'away'));
  mkdirSync(share);
  await until('the run to go', async () => (await api('runs')).runs?.length === 0);
  expect(await absences()).toEqual(Array(3).fill(expect.stringContaining('held runs, and now holds none')));
});

it.skipIf(!s3Program())('opens on the run that is under way in S3, and follows its counts', async (context) => {
  const s3 = await startS3();
  context.onTestFinished(() => s3.close());
  const frame = (name) => ({ name, receivedAt: Date.now(), finishedAt: Date.now() });
  // Neither the first nor the last by name.
  for (const run of ['a', 'c', 'b']) await writeRecord(s3.url, run, [frame('1.png')]);
  const { api } = await startServing(['monitor', '--out', s3.url], { env: s3.env });
  expect((await api('runs')).runs.map(({ name }) => name)).toEqual(['b', 'c', 'a']);
  await writeRecord(s3.url, 'a', [frame('2.png')]);
  await until('the new frame', async () => (await api('runs')).runs[2].progress?.counts.listed === 2);
});

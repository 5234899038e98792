import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { openRun } from '../../src/runs/record/run-file.ts';
import { FolderStore } from '../../src/shared/storage/stores/folder.ts';
import { folderWith } from '../support/archive.ts';
import { jsonLines, segline } from '../support/cli.ts';
import { recipe } from '../support/monitor.ts';
import { chunkWriter, frameAt, publishMade } from '../support/records.ts';

const start = Date.parse('2026-03-01T21:30Z');
const place = { area: 100, centroid: { x: 1, y: 2 }, box: { x: 0, y: 0, width: 3, height: 4 }, mean: [10, 20] };

function objectOf(grade, more = {}) {
  const sizes = { length: 12, width: 9, defectCount: 0, defectArea: 0, defectAreaMm2: 0, touchesEdge: false };
  return {
    ...place,
    ...sizes,
    grade,
    verdict: grade === 'reject' ? 'reject' : 'pass',
    score: 0.5,
    reason: 'Why',
    ...more,
  };
}

function judged(objects, more = {}) {
  const verdict = objects.some((object) => object.verdict === 'reject') ? 'reject' : 'pass';
  const numbered = objects.map((object, at) => ({ ...object, number: at + 1 }));
  return { verdict: objects.length > 0 ? verdict : 'empty', score: 0.5, objects: numbered, ...more };
}

const positionIn = ({ id, receivedAt, tags }) => ({
  frame: id,
  time: receivedAt,
  tags,
  centroid: place.centroid,
  velocity: { x: 8, y: 0 },
});

/** A feed's run with a frame every ten minutes. A frame with no findings has failed. */
async function writeRun(out, name, frames, track?) {
  const run = await openRun(
    new FolderStore(out),
    name,
    { ...recipe, mmPerPixel: 0.3, track },
    { feeds: ['/mnt/camera'] },
  );
  const write = chunkWriter(run);
  for (const [at, { tags, findings, items = [] }] of frames.entries()) {
    const listed = frameAt(start + 600_000 * at, `${at}.png`, tags);
    write(start + 600_000 * at, [
      { listed, isLive: true },
      { outcome: await publishMade(run, listed, findings) },
      ...items.map((item) => ({ item: { ...item, frames: ['f1', listed.id], position: positionIn(listed) } })),
    ]);
  }
}

const commandIn = (out, env?) => (words) => segline([...words.split(' '), '--out', out], { env });
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

test("totals by lot are the sums of the objects' rows, and outlive the frames", async () => {
  const sizes = { widthMm: fc.integer({ min: 400, max: 800 }).map((tenths) => tenths / 10), defectArea: fc.nat(50) };
  const object = fc.tuple(
    fc.constantFrom('extra', 'constructor', 'reject'),
    fc.record({ ...sizes, touchesEdge: fc.boolean() }),
  );
  const frame = fc.record({
    tags: fc.constantFrom({ lot: '9' }, { lot: '10' }, {}),
    findings: fc.option(
      fc
        .array(
          object.map(([grade, more]) => objectOf(grade, more)),
          { maxLength: 4 },
        )
        .map((objects) => judged(objects)),
      { nil: undefined },
    ),
  });
  const frames = fc.sample(frame, 40);
  const out = folderWith();
  await writeRun(out, 'line', frames);
  const command = commandIn(out);
  const table = async (flags) => jsonLines((await command(`export line --format jsonl ${flags}`)).stdout);
  const [lots, objects, status] = await Promise.all([
    table('--by lot'),
    table('--rows objects'),
    command('runs status line --json'),
  ]);

  expect(lots.map((lot) => lot.tag_lot)).toEqual(['9', '10', null]);
  expect(objects[0]).toMatchObject({ number: 1, reason: 'Why', mean_band1: 10, mean_band2: 20 });
  for (const lot of lots) {
    const own = objects.filter((row) => row.tag_lot === lot.tag_lot);
    const ownFrames = frames.filter(({ tags }) => (tags.lot ?? null) === lot.tag_lot);
    const whole = own.filter((row) => !row.touchesEdge);
    const rejects = own.filter((row) => row.verdict === 'reject').length;
    expect(lot).toMatchObject({
      frames: ownFrames.length,
      failed: ownFrames.filter(({ findings }) => !findings).length,
      objects: own.length,
      rejects,
      rejectRate: expect.closeTo(rejects / own.length, 9),
      grade_constructor: own.filter((row) => row.grade === 'constructor').length,
      wholeObjects: whole.length,
      meanWidthMm: expect.closeTo(sum(whole, 'widthMm') / whole.length, 8),
      defectArea: sum(own, 'defectArea'),
    });
  }
  expect(JSON.parse(status.stdout).verdicts).toMatchObject({ objects: objects.length, rejects: sum(lots, 'rejects') });

  await command('runs prune line --older-than 1d --whole-frames');
  expect(globSync('line/frames/**', { cwd: out, onlyFiles: false })).toEqual([]);
  const [after, noObjects] = await Promise.all([
    table('--by lot'),
    command('export line --rows objects --format jsonl'),
  ]);
  expect(after).toEqual(lots);
  expect(noObjects).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining('only the totals') });
});

test("hours, days and periods go by the machine's clock", async () => {
  const out = folderWith();
  await writeRun(
    out,
    'line',
    Array.from({ length: 12 }, () => ({ findings: {} })),
  );
  const command = commandIn(out, { TZ: 'Europe/Madrid' });
  const counts = async (flags) =>
    parse((await command(`export line ${flags}`)).stdout, { from: 2 }).map((row) => row.slice(0, 2).join(' '));
  const [days, hours, status] = await Promise.all([
    counts('--by day'),
    counts('--by hour --since 2026-03-01T22:50 --until 2026-03-02'),
    command('runs status line --json --since 2026-03-01T23:00Z'),
  ]);
  expect(days).toEqual(['2026-03-01 9', '2026-03-02 3']);
  expect(hours).toEqual(['2026-03-01T22:00+01:00 1', '2026-03-01T23:00+01:00 6']);
  expect(JSON.parse(status.stdout).listed).toBe(3);
});

test.each([
  ['export line --since 30', /a time ago such as 1h/],
  ['export line --until 2026-02-30', /a date such as/],
  ['export line --since 1h --until 2h', /earlier time/],
  ['export line --by Lot', /one of: lot, hour, day/],
  ['export line --rows items', /without --track/],
  ['export line --rows objects', /has no verdicts/],
  ['runs prune line --older-than 0 --until 1h', /not for "runs prune"/],
  ['runs retry line --older-than 3d', /--older-than is for "runs prune", not for "runs retry"/],
])('%s is refused with its cause', async (words, cause) => {
  const out = folderWith();
  await writeRun(out, 'line', [{ tags: { lot: '1' }, findings: {} }]);
  expect(await commandIn(out)(words)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
});

test('frames and regions carry what the model found', async () => {
  const out = folderWith();
  const regions = [{ ...place, label: 1, neighbours: [], salience: 0.7, object: 1, defect: true, class: 'mould' }];
  const findings = judged([objectOf('reject'), objectOf('extra')], {
    regions,
    classShares: { mould: 0.25, peel: 0.75 },
  });
  await writeRun(out, 'line', [{ findings }, { findings: judged([], { classShares: {} }) }]);
  const table = async (flags) => jsonLines((await commandIn(out)(`export line --format jsonl ${flags}`)).stdout);
  const [frames, parts, days] = await Promise.all(['--rows frames', '--rows regions', '--by day'].map(table));
  expect(frames).toMatchObject([
    { verdict: 'reject', score: 0.5, objectCount: 2, rejectCount: 1, grade_extra: 1, share_mould: 0.25 },
    { verdict: 'empty', objectCount: 0, grade_extra: 0 },
  ]);
  expect(parts).toMatchObject([{ salience: 0.7, object: 1, defect: true, class: 'mould' }]);
  expect(days).toMatchObject([{ rejectFrames: 1, emptyFrames: 1, share_mould: 0.25 }]);
});

test('partial pieces and unfit frames add no objects, and totals can be split by model', async () => {
  const out = folderWith();
  const camera = { fit: true, size: 1, brightness: 0.9, colourBalance: 1, sharpness: 1, noise: 1.1 };
  const piece = objectOf(undefined, { verdict: 'partial', touchesEdge: true, defectArea: 5 });
  const findings = [
    judged([objectOf('extra'), piece], { model: 'old@1', camera, classShares: { peel: 1 } }),
    judged([piece], { model: 'old@1', camera, verdict: 'partial', classShares: { peel: 0.5 } }),
    judged([], { model: 'new@2', camera: { ...camera, fit: false, cause: 'Too dark.' }, verdict: 'reject' }),
    judged([objectOf('reject')], { model: 'new@2', camera }),
  ];
  await writeRun(
    out,
    'line',
    findings.map((each) => ({ findings: each })),
  );
  const table = async (flags) => jsonLines((await commandIn(out)(`export line --format jsonl ${flags}`)).stdout);
  const [models, frames, objects] = await Promise.all(['--by model', '--rows frames', '--rows objects'].map(table));
  expect(models).toMatchObject([
    { model: 'old@1', passFrames: 1, partialFrames: 1, unfitFrames: 0, objects: 1, defectArea: 0, share_peel: 1 },
    { model: 'new@2', rejectFrames: 2, partialFrames: 0, unfitFrames: 1, objects: 1, rejects: 1 },
  ]);
  expect(frames[0]).toMatchObject({ objectCount: 1, partialCount: 1, cameraFit: true, cameraBrightness: 0.9 });
  expect(frames[2]).toMatchObject({ model: 'new@2', cameraFit: false, cameraCause: 'Too dark.' });
  expect(objects.map(({ model, verdict }) => `${model} ${verdict}`)).toEqual([
    'old@1 pass',
    'old@1 partial',
    'old@1 partial',
    'new@2 reject',
  ]);
  expect((await commandIn(out)('runs status line')).stdout).toMatch(/partial 1.*\nCamera: +1 rejected frame/);
});

test.for(['record', 'record/2026-03-01T21/30', 'record/2026-03-01T21/40'])(
  'a period warns that %s is lost',
  async (lost) => {
    const out = folderWith();
    await writeRun(
      out,
      'line',
      Array.from({ length: 4 }, () => ({ tags: { truth: 'sound' }, findings: {} })),
    );
    const warning = async () => (await commandIn(out)('export line --by truth --since 2026-03-01T21:00Z')).stderr;
    rmSync(join(out, 'line', lost), { recursive: true });
    expect(await warning()).toContain('record is lost');
    await commandIn(out)('runs rebuild line');
    expect(await warning()).toBe('');
  },
);

test('a tracked run counts each item once, in its rows, its totals and its status', async () => {
  const out = folderWith();
  const findings = judged([objectOf('extra'), objectOf('reject')]);
  const [sound, cut] = [
    objectOf('extra', { item: 'f1-1', views: 2, seenWhole: true, widthMm: 60 }),
    objectOf('reject', { item: 'f1-2', views: 3, seenWhole: false, widthMm: 20 }),
  ];
  await writeRun(
    out,
    'line',
    [[], [sound], [cut]].map((items) => ({ tags: { lot: '7' }, findings, items })),
    true,
  );
  const json = async (words) => jsonLines((await commandIn(out)(words)).stdout);
  const [items, later, lots, [status]] = await Promise.all([
    json('export line --format jsonl --rows items'),
    json('export line --format jsonl --rows items --since 2026-03-01T21:45Z'),
    json('export line --format jsonl --by lot'),
    json('runs status line --json'),
  ]);
  expect(items).toMatchObject([
    { item: 'f1-1', tag_lot: '7', verdict: 'pass', grade: 'extra', widthMm: 60, views: 2, velocityX: 8 },
    { item: 'f1-2', verdict: 'reject', seenWhole: false },
  ]);
  expect(later).toEqual(items.slice(1));
  expect(lots).toMatchObject([
    { frames: 3, items: 2, rejectRate: 0.5, grade_extra: 1, wholeItems: 1, meanWidthMm: 60 },
  ]);
  expect(status.verdicts).toMatchObject({ items: 2, rejects: 1 });
});

test('a comparison leads with changed verdicts, grades and salient frames, and counts each way', async () => {
  const out = folderWith();
  const graded = (grade, more?) => judged([objectOf(grade)], more);
  const pairs = [
    [graded('extra'), graded('extra', { S: 0.9 })],
    [graded('extra'), undefined],
    [graded('extra', { salientCount: 1 }), graded('extra')],
    [graded('extra'), graded('juice')],
    [graded('extra'), graded('reject')],
    [graded('reject'), graded('juice')],
    [graded('extra'), graded('reject')],
  ];
  await writeRun(
    out,
    'old',
    pairs.map(([findings]) => ({ tags: { lot: 'old', grower: 'Ana' }, findings })),
  );
  await writeRun(
    out,
    'new',
    pairs.map(([, findings]) => ({ tags: { lot: 'new' }, findings })),
  );
  const { stdout, stderr } = await commandIn(out)('export new --compare old --format jsonl');
  const rows = jsonLines(stdout);
  expect(rows.map(({ name }) => Number.parseInt(name))).toEqual([4, 5, 6, 3, 2, 1, 0]);
  expect(rows[0]).toMatchObject({
    changed: 'verdict grade',
    verdict: 'reject',
    verdict_other: 'pass',
    grades_other: 'extra',
  });
  expect(rows[0]).toMatchObject({ tag_lot: 'new', tag_grower: 'Ana' });
  for (const line of [
    '5 of the 6 frames',
    'pass to reject: 2 frames',
    'reject to pass: 1 frame',
    'extra to juice: 1',
    'salient, some to none: 1',
  ])
    expect(stderr).toContain(line);
});

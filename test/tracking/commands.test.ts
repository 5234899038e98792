// --track and --strips through the commands, on a simulated belt.
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { inspect, readImage, track as trackFrames } from 'segline';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readItems } from '../../src/runs/items/read-items.ts';
import { requireRun } from '../../src/runs/record/run-file.ts';
import { readRun } from '../../src/runs/record/run-index.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { segline, startSegline } from '../support/cli.ts';
import { createLine, startWebhook } from '../support/feed.ts';
import { until } from '../support/until.ts';

const top = realpathSync(mkdtempSync(join(tmpdir(), 'segline-items-')));
const at = (name: string) => join(top, name);
const [model, out] = [at('model.json'), at('out')];
const look = ['--diameter', '56', '--fruit', '4', '--defects', 'russet'];
const size = (width: number, height: number) => ['--width', `${width}`, '--height', `${height}`];
const itemCount = 10;

async function succeed(...args: string[]) {
  const ended = await segline(args);
  expect(ended.status, ended.stderr).toBe(0);
  return ended;
}

const namesIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.png'))
    .sort();

async function itemsOf(store: string, name: string) {
  const run = await requireRun(await openStore(store), name);
  const { entries, older } = await readRun(run);
  const nameOf = (id: string) => (entries.get(id) ?? older.get(id)).frame.name;
  const items = [];
  for await (const batch of readItems(run)) items.push(...batch);
  /** Without what follows from where and when the frames were found. */
  const plain = items.map(({ item, frames, worstFrame, position: { frame, centroid, velocity }, ...rest }) => ({
    ...rest,
    item: item.replace(/^\w+/, nameOf),
    frames: frames.map(nameOf),
    worstFrame: nameOf(worstFrame),
    position: { frame: nameOf(frame), centroid, velocity },
  }));
  return { items, plain: plain.sort((a, b) => a.item.localeCompare(b.item)) };
}

const track = (folder: string, run: string, ...args: string[]) => [
  'run',
  folder,
  '--model',
  model,
  '--out',
  out,
  '--run',
  run,
  ...args,
];

let expected;

beforeAll(async () => {
  const belt = ['--items', `${itemCount}`, '--seed', '2', ...look.slice(0, 4)];
  await Promise.all([
    succeed('simulate', at('examples'), '--examples', '--count', '16', ...look, ...size(192, 160)),
    succeed('simulate', at('belt'), '--speed', '30', '--roll', ...belt, ...size(192, 160)),
    succeed('simulate', at('right'), '--strips', 'right', ...belt, ...size(16, 160)),
    succeed('simulate', at('down'), '--strips', 'down', ...belt, ...size(160, 100)),
  ]);
  await succeed('teach', at('examples'), '--model', model);
  await succeed(...track(at('belt'), 'one', '--track', '--concurrency', '1'));
  expected = (await itemsOf(out, 'one')).plain;
});
afterAll(() => rmSync(top, { recursive: true, force: true }));

describe('run', { timeout: 180_000 }, () => {
  test('gives each true item once, with its frames and its velocity', () => {
    const truth = parse(readFileSync(at('belt/truth/items.csv')), { columns: true, cast: true });
    expect(truth).toHaveLength(itemCount);
    expect(expected).toHaveLength(itemCount);
    for (const { seenWhole, views, frames, worstFrame, position, width } of expected) {
      expect({ seenWhole, views }).toEqual({ seenWhole: true, views: frames.length });
      expect(views).toBeGreaterThan(5);
      expect(frames).toContain(worstFrame);
      expect(Math.abs(position.velocity.x - 30)).toBeLessThan(1.5);
      expect(Math.abs(width - 56)).toBeLessThan(9);
    }
  });

  test('gives the same items with four workers and a kill, and a second time adds none', async () => {
    const args = track(at('belt'), 'four', '--track', '--concurrency', '4');
    const first = startSegline([...args, '--json']);
    await until('some frames', () => first.output.stdout.split('\n').length > 12);
    await first.stop('SIGKILL');
    await succeed(...args);
    expect((await succeed(...args)).stdout).toMatch(`Items:   ${itemCount},`);
    expect((await itemsOf(out, 'four')).plain).toEqual(expected);
  });

  test('joins no items across failed frames, and follows them anew once those are mended', async () => {
    cpSync(at('belt'), at('mended'), { recursive: true });
    const broken = namesIn(at('belt')).slice(8, 15);
    for (const name of broken) writeFileSync(join(at('mended'), name), 'no picture');
    expect((await segline(track(at('mended'), 'mended', '--track', '--keep', 'rejects'))).status).toBe(1);
    const { items } = await itemsOf(out, 'mended');
    expect(items).toHaveLength(itemCount);
    expect(new Set(items.filter(({ seenWhole }) => !seenWhole).map(({ verdict }) => verdict))).toEqual(
      new Set(['reject']),
    );

    for (const name of broken) cpSync(join(at('belt'), name), join(at('mended'), name));
    await succeed('runs', 'retry', 'mended', '--out', out);
    expect((await itemsOf(out, 'mended')).plain).toEqual(expected);
  });

  test('gives the same items where the names are times, over the turn of a minute', async () => {
    const names = namesIn(at('belt'));
    const timeOf = (place: number) => new Date(Date.UTC(2027, 0, 5, 12, 0, 45) + 1400 * place).toISOString();
    const timed = new Map(names.map((name, place) => [name, `${timeOf(place).slice(0, 19).replace(/\D/g, '')}.png`]));
    for (const [name, time] of timed) cpSync(join(at('belt'), name), join(at('timed'), time));
    await succeed(...track(at('timed'), 'timed', '--track'));
    const viewsOf = ({ frames, verdict }) => ({ frames: frames.map((name) => timed.get(name) ?? name), verdict });
    expect((await itemsOf(out, 'timed')).plain.map(viewsOf)).toEqual(expected.map(viewsOf));
  });

  test('takes the order from the tag sequence', async () => {
    const rows = namesIn(at('belt')).map((name, place) => `${join(at('belt'), name)},${-place}`);
    writeFileSync(at('list.csv'), ['path,sequence', ...rows].join('\n'));
    await succeed('run', '--list', at('list.csv'), '--model', model, '--out', out, '--run', 'back', '--track');
    const { items } = await itemsOf(out, 'back');
    expect(items.map(({ position }) => Math.round(position.velocity.x / 30))).toEqual(Array(itemCount).fill(-1));
  });

  test.each(['right', 'down'])('joins strips %s', async (direction) => {
    await succeed(...track(at(direction), direction, '--strips', direction));
    const { items } = await itemsOf(out, direction);
    expect(items.map(({ seenWhole }) => seenWhole)).toEqual(Array(itemCount).fill(true));
    for (const { width } of items) expect(Math.abs(width - 56)).toBeLessThan(9);
  });

  test('neither doubles nor passes an item across a missing or broken strip', async () => {
    cpSync(at('right'), at('torn'), { recursive: true });
    const names = namesIn(at('torn'));
    rmSync(join(at('torn'), names[9]));
    writeFileSync(join(at('torn'), names[18]), 'no picture');
    await segline(track(at('torn'), 'torn', '--strips', 'right'));
    const { items } = await itemsOf(out, 'torn');
    expect(items).toHaveLength(itemCount);
    const torn = items.filter(({ seenWhole }) => !seenWhole);
    expect(torn.length).toBeGreaterThanOrEqual(2);
    expect(torn.filter(({ verdict }) => verdict === 'pass')).toEqual([]);
  });

  test('says that frames overlap only where they do, and refuses --track without a belt', async () => {
    const overlapping = await succeed(...track(at('belt'), 'untracked'));
    expect(overlapping.stdout).toMatch('Give --track');
    expect(overlapping.stderr).toMatch('Give --track');
    expect((await succeed(...track(at('examples/sound'), 'unrelated'))).stdout).not.toMatch('--track');
    const refused = await segline(['run', at('belt'), '--out', out, '--track']);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching('--track needs a model with a belt') });
  });
});

test('the library gives the items of run', async () => {
  const taught = JSON.parse(readFileSync(model, 'utf8'));
  async function* frames() {
    for (const id of namesIn(at('belt')))
      yield { id, ...(await inspect(await readImage(join(at('belt'), id)), taught)) };
  }
  const items = [];
  for await (const { item, verdict, score, frames: ids } of trackFrames(frames(), taught))
    items.push({ item, verdict, score, frames: ids });
  expect(expected).toMatchObject(items.sort((a, b) => a.item.localeCompare(b.item)));
  await expect(trackFrames([{} as never], taught).next()).rejects.toThrow('Frame 0 has no `objects`');
});

describe('feed', { timeout: 180_000 }, () => {
  /** Every message of an item is the recorded item. */
  function expectTold(messages, items) {
    expect(new Set(messages.map(({ item }) => item))).toEqual(new Set(items.map(({ item }) => item)));
    for (const message of messages) {
      expect(message).toMatchObject({ type: 'item', run: 'line', ...items.find(({ item }) => item === message.item) });
    }
  }

  async function feed(context, folder: string, args: string[], stops: Map<number, NodeJS.Signals>) {
    const [line, hook] = [createLine(context), await startWebhook()];
    const start = () => line.start(['--model', model, '--webhook', hook.url, ...args]);
    let running = await start();
    const names = namesIn(folder);
    let isAway = false;
    for (const [place, name] of names.entries()) {
      line.drop(name, readFileSync(join(folder, name)));
      await sleep(60);
      // The camera goes on while the feed is away.
      if (isAway) running = await start();
      isAway = stops.has(place);
      if (isAway) await running.stop(stops.get(place));
    }
    await line.ended(names.length);
    // Results are stored before their frames are joined into items.
    await until('the items', () => new Set(hook.messages.map(({ item }) => item)).size >= itemCount);
    await until('the messages', async () => (await line.inbox()).length === 0);
    await running.stop();
    const { items, plain } = await itemsOf(line.out, 'line');
    expectTold(hook.messages, items);
    return { plain, messages: hook.messages, line };
  }

  test('gives the items of run, each with one message', async (context) => {
    const { plain, messages, line } = await feed(context, at('belt'), ['--track', '--concurrency', '4'], new Map());
    expect(plain).toEqual(expected);
    expect(messages).toHaveLength(itemCount);
    expect(messages.at(-1).position.velocityPerSecond.x).toBeGreaterThan(0);

    // An archive that is added to the run leaves the feed's items standing.
    await succeed('run', at('belt'), '--model', model, '--track', '--out', line.out, '--run', 'line');
    expect((await itemsOf(line.out, 'line')).items).toHaveLength(2 * itemCount);
  });

  test('gives the same items wherever it is killed or stopped', async (context) => {
    const places = fc.uniqueArray(fc.integer({ min: 1, max: namesIn(at('belt')).length - 3 }), {
      minLength: 3,
      maxLength: 3,
    });
    const property = fc.asyncProperty(
      fc.noBias(places),
      fc.constantFrom('all', 'rejects'),
      async ([first, ...others], keep) => {
        const stops = new Map<number, NodeJS.Signals>([
          [first, 'SIGTERM'],
          ...others.map((place) => [place, 'SIGKILL'] as const),
        ]);
        expect((await feed(context, at('belt'), ['--track', '--keep', keep], stops)).plain).toEqual(expected);
      },
    );
    await fc.assert(property, { numRuns: 2, endOnFailure: true });
  });

  test("tells of a high share of rejected items in the run's status", async (context) => {
    const line = createLine(context);
    await line.start(['--model', model, '--track', '--score-limit', '0.0001']);
    for (const name of namesIn(at('belt'))) line.drop(name, readFileSync(join(at('belt'), name)));
    const status = async () => (await succeed('runs', 'status', 'line', '--out', line.out)).stdout;
    await expect
      .poll(status, { timeout: 60_000 })
      .toMatch(new RegExp(`Reject rate is high.* ${itemCount} of the last ${itemCount}`));
  });

  test('joins strips through a kill', async (context) => {
    const { plain } = await feed(context, at('right'), ['--strips', 'right'], new Map([[15, 'SIGKILL']]));
    expect(plain.map(({ seenWhole }) => seenWhole)).toEqual(Array(itemCount).fill(true));
  });

  test('orders posted pictures by sequence, and tells of a failed one', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const running = await line.start(['--model', model, '--webhook', hook.url, '--track'], { hasNoFolder: true });
    const names = namesIn(at('belt'));
    const post = (place: number) =>
      running.postImage(readFileSync(join(at('belt'), names[place])), `name=${names[place]}&sequence=${place}`);
    for (let place = 0; place < names.length; place += 2) {
      await Promise.all([place + 1, place].filter((one) => one < names.length).map(post));
    }
    await running.postImage(
      readFileSync(join(at('belt'), names[0])).subarray(0, 900),
      `name=cut.png&sequence=${names.length}`,
    );
    await until('the messages', () => hook.messages.length > itemCount);
    expect(await running.metric('segline_item_views_total')).toBe(expected.reduce((sum, { views }) => sum + views, 0));
    await running.stop();
    expect((await itemsOf(line.out, 'line')).plain).toEqual(expected);
    expect(hook.messages.filter(({ type }) => type !== 'item')).toMatchObject([{ status: 'failed' }]);
  });
});

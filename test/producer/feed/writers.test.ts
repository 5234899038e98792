// Whatever the order of writers' events, their pauses and the feed's restarts: one result for each whole capture.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeImage } from '../../../src/imaging/decode.ts';
import { readFiles } from '../../../src/pipeline/files.ts';
import { recipeOf } from '../../../src/pipeline/recipe.ts';
import { Feed } from '../../../src/producer/feed/feed.ts';
import { openRun } from '../../../src/runs/record/run-file.ts';
import { FrameError } from '../../../src/shared/contracts/errors.ts';
import { Outages } from '../../../src/shared/service/outage.ts';
import { captureFiles } from '../../../src/shared/storage/file-sets.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { createLocalDispatcher } from '../../../src/worker/local-dispatcher.ts';
import { smallPng } from '../../support/archive.ts';
import { enviPair, fruitBmp, fruitPixels, pagedTiff, presize, writeAt } from '../../support/camera.ts';
import { createLine } from '../../support/feed.ts';
import { until } from '../../support/until.ts';

const quiet = { debug() {}, info() {}, warn() {}, error() {} };
const times = { settleMs: 60, patienceMs: 200, pollMs: 15, pages: 3, references: 'white' };
const png = await smallPng();
const thirdsOf = (bytes) =>
  [0, 1, 2].map((third) => bytes.subarray((third * bytes.length) / 3, ((third + 1) * bytes.length) / 3));
const appending = (path, bytes) => thirdsOf(bytes).map((part) => () => appendFileSync(path, part));
const pagesOf = (spot) => [fruitPixels(), fruitPixels(), fruitPixels({ spot })];

/** Each gives the files of one capture, and the steps that write them. The capture is whole after the last. */
const writers = {
  'a PNG in pieces': (stem) => ({ files: { [`${stem}.png`]: png }, steps: appending(`${stem}.png`, png) }),
  'a BMP in pieces': (stem, bmp) => ({ files: { [`${stem}.bmp`]: bmp }, steps: appending(`${stem}.bmp`, bmp) }),
  'a BMP that is renamed': (stem, bmp) => ({
    files: { [`${stem}.bmp`]: bmp },
    steps: [...appending(`${stem}.part`, bmp), () => renameSync(`${stem}.part`, `${stem}.bmp`)],
  }),
  'a BMP that gets its size first': (stem, bmp) => ({
    files: { [`${stem}.bmp`]: bmp },
    steps: [
      () => presize(`${stem}.bmp`, bmp.length),
      ...[1, 2, 3].map((thirds) => () => writeAt(`${stem}.bmp`, bmp.subarray(0, (thirds * bmp.length) / 3))),
    ],
  }),
  'a TIFF page by page': (stem, _bmp, { spot }) => ({
    files: { [`${stem}.tif`]: pagedTiff(pagesOf(spot)) },
    steps: [
      () => writeFileSync(`${stem}.tif`, ''),
      ...[1, 2, 3].map((count) => () => writeAt(`${stem}.tif`, pagedTiff(pagesOf(spot).slice(0, count)))),
    ],
  }),
  'a cube and its reference': (stem, _bmp, { spot, order }) => {
    const files = enviPair(stem, fruitPixels({ spot }));
    const all = Object.entries({ ...files, ...enviPair(`${stem}_whiteref`) });
    const write = ([path, bytes]) =>
      path.endsWith('.hdr') ? [() => writeFileSync(path, bytes)] : appending(path, bytes);
    return { files, steps: order.flatMap((index) => write(all[index])) };
  },
};

const script = fc.record({
  pollOnly: fc.boolean(),
  captures: fc.array(
    fc.record({
      writer: fc.constantFrom(...Object.keys(writers)),
      belt: fc.constantFrom(0, 90),
      order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
      stepsNeverTaken: fc.constantFrom(0, 0, 0, 1, 2),
    }),
    { minLength: 3, maxLength: 6 },
  ),
  turns: fc.array(
    fc.record({ pick: fc.nat(5), next: fc.constantFrom(0, 0, 0, 0, 5, 25, 100, 250, 'stop', 'start', 'start') }),
    { minLength: 48, maxLength: 48 },
  ),
});

async function contentsOf(files) {
  return createHash('sha256')
    .update((await decodeImage(files)).data)
    .digest('hex');
}

/** Stands in for segmenting, and puts a hash of what it read where the result names its label map. */
async function hashFrame(frame) {
  const { image, white } = captureFiles(frame);
  if (white) await contentsOf(await readFiles(white));
  const labels = `${await contentsOf(await readFiles(image))} ${Boolean(white)}`;
  const files = [{ name: 'labels.png', bytes: png }];
  return { files, findings: { status: 'accepted', S: 1, labels }, detailsJson: '{"regions":[]}', timingsMs: {} };
}
const pool = {
  size: 1,
  close() {},
  run: (_task, { frame }) =>
    hashFrame(frame).catch(({ code, message }) => Promise.reject(new FrameError(code, message))),
};

test.concurrent.for(fc.sample(script, Number(process.env.SCRIPTS ?? 20)).map((one, index) => [index, one]))(
  'one result for each whole capture, and none for a part: script %d',
  async ([, { pollOnly, captures, turns }], context) => {
    const line = createLine(context);
    mkdirSync(line.out);
    const run = await openRun(await openStore(line.out), 'line', recipeOf({}), { feeds: [line.folder] });
    const messages = [];
    const receiver = { kind: 'webhook', send: async (message) => void messages.push(message), close() {} };
    async function start() {
      const outages = new Outages(quiet);
      const dispatcher = Promise.resolve(createLocalDispatcher({ pool, outages }));
      const wiring = {
        run,
        outages,
        dispatcher,
        log: quiet,
        receivers: [receiver],
        excluded: new Set(),
        lineRuns: [{ run }],
        start: {},
      };
      const started = await Feed.start({ ...times, ...wiring, pollOnly, folder: line.folder, line: 'a', backlog: 4 });
      return Object.assign(started, { caughtUp: started.catchUp() });
    }
    const stop = () =>
      feed
        ?.stop()
        .then(() => feed.caughtUp)
        .then(() => (feed = undefined));
    const begin = (capture, name, spot) =>
      writers[capture.writer](join(line.folder, name), fruitBmp({ ...capture, spot }), { ...capture, spot });

    // Only cubes come with a reference of their own.
    const references = { png, bmp: fruitBmp(), tif: pagedTiff(pagesOf(0)) };
    for (const [format, bytes] of Object.entries(references)) line.drop(`whiteReference.${format}`, bytes);
    // These are there before the first feed.
    const firsts = ['a TIFF page by page', 'a cube and its reference'].map((writer, index) =>
      begin({ writer, order: [0, 1, 2, 3] }, `first-${index}`, 99),
    );
    for (const step of firsts.flatMap(({ steps }) => steps)) step();
    let feed = await start();
    context.onTestFinished(() => void stop());
    await line.ended(2);

    const written = captures.map((capture, index) => ({ ...capture, ...begin(capture, `${index}`, index + 1) }));
    const toDo = written.map(({ steps, stepsNeverTaken }) => steps.slice(0, steps.length - stepsNeverTaken));
    for (const { pick, next } of turns) {
      const busy = toDo.filter((steps) => steps.length > 0);
      if (busy.length === 0) break;
      busy[pick % busy.length].shift()();
      if (next === 'stop') await stop();
      else if (next === 'start') feed ??= await start();
      else if (next > 0) await sleep(next);
    }
    feed ??= await start();

    const whole = [...firsts, ...written.filter(({ stepsNeverTaken }) => stepsNeverTaken === 0)];
    const asRead = (files) => Object.entries(files).map(([name, bytes]) => ({ name, bytes }));
    const expected = await Promise.all(
      whole.map(async ({ files }) => [Object.keys(files)[0], `${await contentsOf(asRead(files))} true`]),
    );
    const told = () => new Set(messages.filter(({ result }) => result).map(({ id }) => id));
    await until('a message for each whole capture', () => told().size >= whole.length, 30_000);
    // What is still to be taken wrongly is taken within this time.
    await sleep(times.patienceMs + 100);
    await stop();
    const results = (await line.entries()).filter(({ outcome }) => outcome?.labels);
    expect(results.map(({ frame, outcome }) => [frame.input, outcome.labels]).sort()).toEqual(expected.sort());
    expect(told()).toEqual(new Set(results.map(({ frame }) => frame.id)));
  },
);

import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { readFrame, readImage, segment } from '../../src/index.ts';
import { labelsAtLevel, unpackTree } from '../../src/shared/contracts/label-tree.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { folderWith } from '../support/archive.ts';
import { jsonLines, segline, startWorker } from '../support/cli.ts';
import { renameInto, startFeed } from '../support/feed.ts';
import { redisProgram, startRedis } from '../support/servers.ts';
import { until } from '../support/until.ts';

const side = 96;
const png = (data, channels) =>
  sharp(data, { raw: { width: side, height: side, channels } })
    .png()
    .toBuffer();
const painted = (channels, valueAt) =>
  png(
    Uint8Array.from({ length: side * side * channels }, (_, at) =>
      valueAt(Math.floor(at / channels) % side, Math.floor(at / channels / side)),
    ),
    channels,
  );
const labelsBeside = async (result) => [...(await readImage(join(dirname(result), 'labels.png'))).data];

test.skipIf(!redisProgram())(
  'the library, run, the queue, the feed and the page give a frame the same labels',
  async () => {
    const { image } = simulateFrame({ width: side, height: side, defects: ['hole', 'rot'] });
    image.data.fill(7, 0, 3 * side * 10);
    const cwd = folderWith({
      'in/a.png': await png(image.data, 3),
      'in/whiteReference.png': await painted(3, (x) => 250 - x),
      'dark.png': await painted(3, (_x, y) => y % 5),
      'mask.png': await painted(1, (x, y) => (x + y > 40 ? 255 : 0)),
    });
    const at = (name) => join(cwd, name);
    const flags = [
      '--mask',
      at('mask.png'),
      '--dark',
      at('dark.png'),
      ...'--nodata 7 --crop 4,2,90,92 --bands 1-2 --regions 12'.split(' '),
    ];
    const choices = {
      mask: at('mask.png'),
      dark: at('dark.png'),
      nodata: 7,
      crop: { x: 4, y: 2, width: 90, height: 92 },
      bands: '1-2',
    };
    const frame = await readFrame(at('in/a.png'), choices);
    const expected = [...(await segment(frame, { regions: 12 })).labels];
    expect(frame.calibration).toBe('white');
    // One pixel is nodata inside the mask, and one is a reading outside it.
    expect([expected[80], expected[20 * 90], new Set(expected).size]).toEqual([0, 0, 13]);

    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    await startWorker(redis.url);
    for (const way of [
      ['--out', 'local'],
      ['--out', 'queued', '--redis', redis.url],
    ]) {
      const [{ result }] = jsonLines((await segline(['run', 'in', '--json', ...way, ...flags], { cwd })).stdout);
      expect(await labelsBeside(result), way[1]).toEqual(expected);
    }

    mkdirSync(at('camera'));
    const feed = await startFeed(at('camera'), at('fed'), ['--concurrency', '1', ...flags]);
    for (const name of ['whiteReference.png', 'a.png']) renameInto(at('camera'), name, readFileSync(at(`in/${name}`)));
    const { id } = (await feed.post({ path: 'a.png' })).body;
    expect(
      await labelsBeside(await until('its result', async () => (await feed.ask(`/frames/${id}`)).body.result)),
    ).toEqual(expected);

    const answer = await until('the page to have it', async () => {
      const response = await fetch(`${feed.url}/api/runs/line/frames/${id}/tree`);
      return response.ok && response;
    });
    const tree = unpackTree(new Uint32Array(await answer.arrayBuffer()));
    const level = labelsAtLevel(tree, 12);
    expect(Array.from(tree.labels, (label) => level[label])).toEqual(expected);
  },
);

import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readImage } from '../../src/library/read.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { folderWith } from '../support/archive.ts';
import { segline } from '../support/cli.ts';

const size = { width: 120, height: 100 };

test('a seed and an index decide a frame', () => {
  const dataOf = (options) => simulateFrame({ ...size, ...options }).image.data;
  expect(dataOf({ seed: 4, index: 2 })).toEqual(dataOf({ seed: 4, index: 2 }));
  expect(dataOf({ seed: 4, index: 3 })).not.toEqual(dataOf({ seed: 4, index: 2 }));
  expect(dataOf({ seed: 5, index: 2 })).not.toEqual(dataOf({ seed: 4, index: 2 }));
});

test('a patch has its area in the true mask, and darkens only its bands', () => {
  const options = { ...size, bands: 8, noise: 0, smooth: true };
  const patched = simulateFrame({ ...options, patch: { area: 0.02, darker: 0.2, bands: [5] } });
  const sound = simulateFrame({ ...options, defects: [] });
  const inside = [...patched.truth.keys()].filter((pixel) => patched.truth[pixel] === truthValues.defect);
  expect(inside.length / (120 * 100)).toBeCloseTo(0.02, 2);
  const middle = inside[inside.length >> 1];
  const shares = [0, 4, 5, 6].map((band) => {
    const at = (offset) =>
      patched.image.data[(middle + offset) * 8 + band] / sound.image.data[(middle + offset) * 8 + band];
    return Math.min(at(-3), at(0), at(3)).toFixed(1);
  });
  expect(shares).toEqual(['1.0', '1.0', '0.8', '1.0']);
});

test('simulate writes frames that read back whole, and numbers on from those that are there', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'segline-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const simulate = (...words) => segline(['simulate', folder, '--width', '120', '--height', '100', ...words]);
  await simulate('--count', '2');
  await simulate('--count', '1', '--bands', '19');
  expect(readdirSync(folder)).toEqual(['frame-000001.png', 'frame-000002.png', 'frame-000003.tif', 'truth']);
  expect(readdirSync(join(folder, 'truth'))).toHaveLength(3);
  const cube = await readImage(join(folder, 'frame-000003.tif'));
  expect(cube.data).toEqual(simulateFrame({ ...size, bands: 19, index: 3 }).image.data);
});

test("simulate leaves the variable's and the config file's bands to the commands that choose bands", async () => {
  const cwd = folderWith({ 'line.json': '{"bands": "1-2", "count": 1, "width": 40, "height": 40}' });
  await segline(['simulate', 'belt', '--config', 'line.json'], { cwd });
  await segline(['simulate', 'belt', '--config', 'line.json'], { cwd, env: { SEGLINE_BANDS: '2' } });
  expect(readdirSync(join(cwd, 'belt'))).toEqual(['frame-000001.png', 'frame-000002.png', 'truth']);
});

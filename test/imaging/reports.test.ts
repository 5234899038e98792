// The reported inputs, each with the right value that its README gives.
import { describe, expect, test } from 'vitest';
import { readFrame, readHeader, readImage, segment } from '../../src/index.ts';
import { readList } from '../../src/producer/archive/list-file.ts';
import { folderWith } from '../support/archive.ts';
import { dataPath, hasData } from '../support/data.ts';
import { enviOf, ramp } from './writers.ts';

const report = (path) => dataPath('reports', path);
const validPixels = async (path) =>
  (await segment(await readFrame(report(path)))).regions.reduce((sum, { area }) => sum + area, 0);

test('a white reference of another exposure is scaled, less its own dark frame', async () => {
  const flat = (name, value, tint, height = 1) =>
    enviOf(
      { ...ramp(4, height, 2, Uint16Array), data: new Uint16Array(8 * height).fill(value) },
      { name, extra: `tint = ${tint}` },
    );
  const files = { ...flat('a', 1300, 30, 3), ...flat('DARKREF_a', 100, 30), ...flat('WHITEREF_a', 880, 10) };
  const image = await readFrame(`${folderWith({ ...files, ...flat('WHITEDARKREF_a', 80, 10) })}/a.hdr`);
  expect(new Set(image.data)).toEqual(new Set([0.5]));
  expect((await readFrame(`${folderWith(files)}/a.hdr`)).notes[0]).toContain('no dark frame of its own');
});

describe.skipIf(!hasData)('reported inputs', () => {
  test.each([
    ['rounded-nodata/rounded.tif', 2816],
    ['rounded-nodata/rounded2.tif', 2816],
    ['empty-band/nodata-band.tif', 3072],
    ['empty-band/nan-band.npy', 3072],
    ['external-mask/a.tif', 768],
  ])('%s has %i valid pixels', async (path, count) => expect(await validPixels(path)).toBe(count));

  test.each([
    'single-ifd-stack/shaped.tif',
    'single-ifd-stack/imagej.tif',
    'envi-trailing-bytes/cube.hdr',
    'envi-short-wavelengths/cube.hdr',
    'esri-header/cube.bil',
    'mat-cube/cube.mat',
  ])('%s is the same cube', async (path) => {
    const { data } = await readImage(report('envi-other-extension/cube.ref'));
    const image = await readImage(report(path));
    expect(image).toMatchObject({ width: 64, height: 48, bands: 6 });
    expect(image.data.join()).toBe(data.join());
  });

  test('near infrared stays band 4', async () => {
    expect((await readImage(report('fourth-band/rgbn.tif'))).data.join()).toBe(
      (await readImage(report('fourth-band/rgbn.npy'))).data.join(),
    );
    expect((await readHeader(report('fourth-band/rgbn.tif'))).bands).toBe(4);
  });

  test("the Specim IQ disc's reflectance is 0.6", async () => {
    expect(Math.max(...(await readFrame(report('specim-iq/7/capture/7.hdr'))).data)).toBeCloseTo(0.6, 5);
  });

  test('a time series is refused', () =>
    expect(readImage(report('ome-time-series/moving.ome.tif'))).rejects.toThrow('time axis'));

  test('no row of the list is dropped', async () => {
    const rows = [];
    for await (const batch of readList(report('list-rows-dropped/list.csv'), '/')) rows.push(...batch);
    expect(rows.map(({ tags }) => tags.crate)).toEqual(['# 1', '#2', '3']);
  });
});

// Formats and calibration, through the commands.
import { rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readFrame, readImage, segment } from '../../src/index.ts';
import { tiffOf } from '../imaging/tiff/writer.ts';
import { enviOf, npyOf, pngOf, pnmOf } from '../imaging/writers.ts';
import { folderWith, readJson } from '../support/archive.ts';
import { jsonLines, segline } from '../support/cli.ts';
import { cells, paint } from '../support/scenes.ts';

const [width, height, bands] = [40, 24, 11];
const scene = cells(width, height, bands, { count: 5 });
const sampleAt = (x, y, band) => 12 * scene.data[(y * width + x) * bands + band];
const cube = paint(width, height, bands, sampleAt, Uint16Array);
const planes = Array.from({ length: bands }, (_, band) =>
  paint(width, height, 1, (x, y) => sampleAt(x, y, band), Uint16Array),
);
const level = (value, lines) => paint(width, lines, bands, () => value, Uint16Array);

async function run(cwd, ...args) {
  const { stdout } = await segline(['run', '--out', 'out', '--json', '--concurrency', '1', ...args], { cwd });
  const results = jsonLines(stdout).map(async (line) => {
    if (line.error) throw new Error(line.error.message);
    const result = readJson(line.result);
    const { data } = await readImage(join(dirname(line.result), result.labels));
    return [relative(cwd, line.input), { ...result, labels: Uint32Array.from(data as Uint16Array) }];
  });
  return Object.fromEntries(await Promise.all(results));
}

test('gives the same labels for one cube in every layout', async () => {
  const page = ({ data, ...shape }, options = {}) => ({ ...shape, bits: 16, samples: [...data], ...options });
  const files = {
    'in/c.npy': npyOf(cube),
    'in/fortran.npy': npyOf(cube, { fortran: true, bigEndian: true }),
    'in/strips.tif': tiffOf([page(cube, { rowsPerStrip: 5, compression: 32773 })]),
    'in/tiles.tif': tiffOf([page(cube, { tile: [16, 16], compression: 8, predictor: 2 })], { bigTiff: true }),
    'in/planar.tif': tiffOf([page(cube, { planar: true, compression: 5 })], { bigEndian: true }),
    'in/pages.tif': tiffOf(planes.map((plane) => page(plane))),
    ...enviOf({ ...cube, data: Float32Array.from(cube.data) }, { name: 'in/float' }),
    ...enviOf({ ...cube, data: Int16Array.from(cube.data) }, { name: 'in/signed', offset: 5 }),
  };
  for (const interleave of ['bsq', 'bil', 'bip']) {
    for (const bigEndian of [false, true])
      Object.assign(files, enviOf(cube, { name: `in/${interleave}-${bigEndian}`, interleave, bigEndian }));
  }
  for (const [band, plane] of planes.entries()) {
    files[`stacks/png/${band}.png`] = pngOf(plane);
    files[`stacks/pgm/${band}.pgm`] = pnmOf(plane, { text: band % 2 === 0 });
    files[`stacks/tiff/${band}.tif`] = tiffOf([page(plane)]);
  }
  const cwd = folderWith(files);
  const results = Object.entries({ ...(await run(cwd, 'in')), ...(await run(cwd, 'stacks', '--stack')) });
  const { labels, regions, regionCount } = await segment(cube);
  expect([results.length, regionCount > 2]).toEqual([17, true]);
  for (const [name, result] of results)
    expect(result, name).toMatchObject({
      labels,
      regions: [{ mean: [...regions[0].mean] }, ...regions.slice(1).map(() => ({}))],
    });
  expect((await readImage(join(cwd, 'stacks/png'))).data).toEqual(cube.data);
});

const spectrum = `wavelength = {${planes.map((_, band) => 400 + 50 * band).join()}}\nbbl = {1,1,0,0,1,1,1,1,1,1,0}`;
const capture = {
  ...enviOf(cube, { name: 'in/a', extra: spectrum }),
  ...enviOf(level(4000, 3), { name: 'in/WHITEREF_a' }),
  ...enviOf(level(100, 1), { name: 'in/DARKREF_a' }),
};

test("uses and names a capture's own references, unless it is told not to or is reflectance already", async () => {
  const reflectance = { ...cube, data: Float32Array.from(cube.data, (value) => value / 4000) };
  const cwd = folderWith({
    ...capture,
    ...enviOf(reflectance, { name: 'in/b' }),
    ...enviOf(level(100, 1), { name: 'in/darkReference' }),
  });
  const { 'in/a.hdr': a, 'in/b.hdr': b, ...others } = await run(cwd, 'in', '--regions', '1');
  const mean = planes[0].data.reduce((sum, value) => sum + value) / (width * height);
  expect(a).toMatchObject({
    fullScale: 1,
    bands: 8,
    references: { white: join(cwd, 'in/WHITEREF_a.hdr'), dark: join(cwd, 'in/DARKREF_a.hdr') },
  });
  expect(a.regions[0].mean[0]).toBeCloseTo((mean - 100) / 3900, 4);
  expect([b.references, others]).toEqual([undefined, {}]);

  const { 'in/a.hdr': raw } = await run(cwd, 'in/a.raw', '--regions', '1', '--ignore-references');
  expect([raw.references, raw.regions[0].mean[0]]).toEqual([undefined, expect.closeTo(mean, 1)]);
});

test('applies --white, --bands, --crop and --mask together, as the library does', async () => {
  const mask = paint(width, height, 1, (x) => Number(x >= 10), Uint8Array);
  const cwd = folderWith({ ...capture, 'white.npy': npyOf(level(3500, height)), 'mask.png': pngOf(mask) });
  const flags = ['--white', 'white.npy', '--bands', '450-700nm', '--crop', '4,2,30,20', '--mask', 'mask.png'];
  const { 'in/a.hdr': result } = await run(cwd, 'in', ...flags);
  const crop = { x: 4, y: 2, width: 30, height: 20 };
  const image = await readFrame(join(cwd, 'in/a.raw'), { white: join(cwd, 'white.npy'), bands: '450-700nm', crop });
  const { labels, S } = await segment(image, { mask: paint(30, 20, 1, (x) => Number(x >= 6), Uint8Array).data });
  expect(result).toMatchObject({
    labels,
    S,
    crop,
    sourceBands: [2, 5, 6, 7],
    wavelengths: [450, 600, 650, 700],
    references: { white: 'white.npy', dark: join(cwd, 'in/DARKREF_a.hdr') },
  });
});

test('refuses wrong bands, a wrong crop and swapped references before any work', async () => {
  const cwd = folderWith(capture);
  const refusal = (...args) => segline(['run', 'in', '--out', 'out', ...args], { cwd });
  expect(await refusal('--bands', '0-3', '--crop', '1,2,3')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/--bands[^]*--crop/),
  });
  const swapped = await refusal('--white', 'in/DARKREF_a.hdr', '--dark', 'in/WHITEREF_a.raw');
  expect(swapped).toMatchObject({ status: 2, stderr: expect.stringContaining('swapped') });
});

test('info shows what a run would see, and goes on past a bad file', async () => {
  const cwd = folderWith({ ...capture, 'cut.png': pngOf(planes[0]).subarray(0, 200), 'b.png': pngOf(planes[0]) });
  const { status, stdout, stderr } = await segline(['info', 'in/a.raw', 'cut.png', 'b.png'], { cwd });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/cut.png ends before/)]);
  const rows = [
    'Size 40 × 24 pixels',
    'Bands 11',
    'Bad bands 3-4,11',
    'Type uint16',
    'Wavelengths 400 to 900 nm',
    'Nodata none',
    'Full scale 1,',
    'References white WHITEREF_a.hdr, dark DARKREF_a.hdr',
    'Segmented as 40 × 24 × 8, float32',
    'Memory about',
    'Full scale 4095',
  ];
  for (const row of rows) expect(stdout.replace(/ +/g, ' ')).toContain(row);
  const [info] = jsonLines((await segline(['info', 'b.png', '--json', '--crop', '0,0,5,4'], { cwd })).stdout);
  expect(info).toMatchObject({
    width,
    height,
    bands: 1,
    type: 'uint16',
    segmented: { width: 5, height: 4, fullScale: 4095 },
  });
});

test('a retry does a stack whose odd file was moved out, as its failure advised', async () => {
  const band = (width) => pngOf(cells(width, 8, 1, { Type: Uint8Array }));
  const cwd = folderWith({ 'in/1.png': band(8), 'in/2.png': band(8), 'in/thumbnail.png': band(4) });
  expect((await segline(['run', 'in', '--stack', '--out', 'out', '--run', 'a'], { cwd })).status).toBe(1);
  rmSync(join(cwd, 'in/thumbnail.png'));
  const { status, stdout } = await segline(['runs', 'retry', 'a', '--out', 'out', '--json'], { cwd });
  expect([status, readJson(jsonLines(stdout).at(-1).result).bands]).toEqual([0, 2]);
});

test('info --stack shows each folder as a run takes it', async () => {
  const band = pngOf(cells(8, 8, 1, { Type: Uint8Array }));
  const cwd = folderWith({ 'in/a/1.png': band, 'in/a/2.png': band, 'in/b/1.png': band });
  const { stdout } = await segline(['info', 'in', '--stack', '--json'], { cwd });
  const found = Object.fromEntries(jsonLines(stdout).map(({ input, bands }) => [input.at(-1), bands]));
  expect(found).toEqual({ a: 2, b: 1 });
  expect((await segline(['info', 'in/a/1.png', '--stack'], { cwd })).status).toBe(2);
});

test('info says that a frame looks like a mosaic, and --bayer gives it its colours', async () => {
  const data = Uint8Array.from({ length: 256 }, (_, at) => [200, 120, 120, 30][(at % 2) + 2 * ((at >> 4) % 2)]);
  const cwd = folderWith({ 'raw.png': pngOf({ width: 16, height: 16, bands: 1, data }) });
  expect((await segline(['info', 'raw.png'], { cwd })).stdout).toContain('--bayer RGGB or BGGR');
  await segline(['run', 'raw.png', '--bayer', 'rggb', '--out', 'out', '--run', 'a'], { cwd });
  const { stdout } = await segline(['export', 'a', '--out', 'out', '--rows', 'regions', '--format', 'jsonl'], { cwd });
  expect(jsonLines(stdout)).toMatchObject([{ mean_band1: 200, mean_band2: 120, mean_band3: 30 }]);
});

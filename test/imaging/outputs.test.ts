import { fromArrayBuffer } from 'geotiff';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { encodeOutputs } from '../../src/imaging/outputs.ts';
import { displayBands, displayPicture } from '../../src/imaging/pictures/display.ts';
import { buildHierarchy } from '../../src/segmentation/index.ts';
import { cells, grid, paint } from '../support/scenes.ts';

async function outputsOf(image, extras = [], options = {}) {
  const tree = await buildHierarchy(image, { method: 'ward', ...options });
  const segmentation = await tree.cut();
  const files = await encodeOutputs(image, segmentation, extras, tree);
  return { segmentation, ...Object.fromEntries(files.map(({ name, bytes }) => [name, Buffer.from(bytes)])) };
}

async function samplesOfPng(bytes) {
  const { space, depth } = await sharp(bytes).metadata();
  const raw = new Uint8Array(await sharp(bytes).toColourspace(space).raw({ depth }).toBuffer());
  return [...(depth === 'ushort' ? new Uint16Array(raw.buffer) : raw)];
}

const openTiff = async (bytes) => (await fromArrayBuffer(new Uint8Array(bytes).buffer)).getImage();
const samplesOfTiff = async (bytes) => [...(await (await openTiff(bytes)).readRasters({ interleave: true }))];

const steps = {
  ...grid([
    [10, 10, 60, 60, 210, 0, 90],
    [10, 10, 60, 60, 210, 0, 90],
  ]),
  nodata: 0,
};

test('labels.png holds the labels exactly, past 255 too', async () => {
  const files = await outputsOf(cells(60, 50, 3), [], { regions: 700 });
  expect(Object.keys(files)).toEqual(['segmentation', 'labels.png', 'preview.jpg']);
  expect(await samplesOfPng(files['labels.png'])).toEqual([...files.segmentation.labels]);
});

test('past 65,535 regions the labels are a TIFF of 32 bits', async () => {
  const files = await outputsOf(paint(256, 256, 1, (x, y) => ((x + y) & 1) * 255));
  expect(files['labels.png']).toBeUndefined();
  expect(await samplesOfTiff(files['labels.tif'])).toEqual(Array.from({ length: 65536 }, (_, pixel) => pixel + 1));
});

test("a georeferenced image's labels lie where it does", async () => {
  const georeferencing = {
    ModelPixelScale: [30, 30, 0],
    ModelTiepoint: [0, 0, 0, 440720, 3751320, 0],
    GeoKeyDirectory: [1, 1, 0, 1, 3072, 0, 1, 26711],
  };
  const labels = await openTiff((await outputsOf({ ...steps, georeferencing }))['labels.tif']);
  expect(labels.getBoundingBox()).toEqual([440720, 3751260, 440930, 3751320]);
  expect(labels.getGeoKeys()).toEqual({ ProjectedCSTypeGeoKey: 26711 });
  expect(labels.getGDALNoData()).toBe(0);
});

test('edges are darker where the means differ more, and means and colours fill the regions', async () => {
  const files = await outputsOf(steps, ['edges', 'colours', 'means']);
  expect((await samplesOfPng(files['edges.png'])).slice(0, 7)).toEqual([255, 150, 255, 0, 255, 255, 255]);
  expect((await samplesOfTiff(files['means.tif'])).slice(0, 7)).toEqual([10, 10, 60, 60, 210, Number.NaN, 90]);
  const rgb = await samplesOfPng(files['colours.png']);
  const colours = Array.from({ length: 7 }, (_, x) => rgb.slice(3 * x, 3 * x + 3).join());
  expect(colours.map((colour) => colours.indexOf(colour))).toEqual([0, 0, 2, 2, 4, 5, 6]);
  expect(colours[5]).toBe('0,0,0');
});

test('the linkage is one tree, whose separate parts join last', async () => {
  const files = await outputsOf({ ...grid([[10, 12, 0, 50, 0, 7]]), nodata: 0 }, ['tree']);
  const index = { version: 1, start: 'start.png', linkage: 'linkage.npy', startCount: 4, parts: 3 };
  expect(JSON.parse(files['tree.json'])).toEqual(index);
  expect(await samplesOfPng(files['start.png'])).toEqual([1, 2, 0, 3, 0, 4]);
  const npy = files['linkage.npy'];
  const dataStart = 10 + npy.readUInt16LE(8);
  expect(npy.toString('latin1', 10, dataStart)).toMatch(
    /^\{'descr': '<f8', 'fortran_order': False, 'shape': \(3, 4\), \} +\n$/,
  );
  const rows = [...new Float64Array(new Uint8Array(npy.subarray(dataStart)).buffer)];
  expect(rows).toEqual([0, 1, 2, 2, 3, 2, Infinity, 2, 4, 5, Infinity, 4]);
});

test('the curve marks its peak, and draws even for a frame with one valid pixel', async () => {
  const files = await outputsOf(cells(60, 50, 3, { count: 7 }), ['curve']);
  expect(String(files['curve.svg'])).toContain(`peak: S = ${files.segmentation.S.toFixed(3)} at 7<`);
  const empty = await outputsOf({ ...grid([[0, 7]]), nodata: 0 }, ['edges', 'colours', 'means', 'curve', 'tree']);
  expect(String(empty['curve.svg'])).not.toMatch(/NaN|Infinity/);
  expect(await sharp(empty['curve.svg']).metadata()).toMatchObject({ width: 640, height: 560 });
});

test('the preview has a line on the border and the picture elsewhere', async () => {
  const files = await outputsOf(paint(300, 40, 3, (x) => (x < 100 ? 60 : 140), Uint8Array));
  const row = await sharp(files['preview.jpg'])
    .extract({ left: 0, top: 20, width: 300, height: 1 })
    .greyscale()
    .raw()
    .toBuffer();
  expect([50, 200].map((x) => Math.round(row[x] / 10))).toEqual([6, 14]);
  expect(row[99]).toBeGreaterThan(210);
  expect(row[100]).toBeLessThan(90);
});

test('a cube shows the bands nearest red, green and blue, else three well spread', () => {
  const from = (first) => Array.from({ length: 30 }, (_, band) => first + 10 * band);
  expect(displayBands({ bands: 30, wavelengths: from(400) })).toEqual([24, 15, 6]);
  expect(displayBands({ bands: 30, wavelengths: from(900) })).toEqual([25, 15, 5]);
});

test('in false colour a faint band shows as well as a strong one, while true colours keep their balance', () => {
  const image = paint(2, 1, 6, (x, _, band) => (1 + x) * (band === 3 ? 10 : 2000), Uint16Array);
  expect([...displayPicture(image).rgb]).toEqual([0, 0, 0, 255, 255, 255]);
  const [red, green] = displayPicture({ ...image, wavelengths: [400, 460, 500, 550, 600, 640] }).rgb.subarray(3);
  expect([red, green]).toEqual([255, 9]);
});

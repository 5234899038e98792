import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { decode } from '../../../src/imaging/tiff/read.ts';
import { encodeTiff } from '../../../src/imaging/tiff/write.ts';
import { read, readPages, row } from './reading.ts';
import { tiffOf } from './writer.ts';

const tagged = (samples, tags, page = {}) => row(samples, { ...page, tags });
const palette = (...entries) => ({ PhotometricInterpretation: [3], ColorMap: entries.flat() });

describe('pages', () => {
  const [a, b] = [row([1, 2, 3, 4]), row([5, 6, 7, 8])];
  const both = [1, 5, 2, 6, 3, 7, 4, 8];
  const colour = row([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], { bands: 3 });

  test.each([
    ['an overview', [a, tagged([9, 9, 9], { NewSubfileType: [1] }), b]],
    ['a thumbnail that comes first and is not marked', [row([9]), a, b]],
    ['a colour preview of the same size', [colour, a, b]],
  ])('%s is no band', async (_, pages) => {
    expect(await readPages(...pages)).toMatchObject({ bands: 2, samples: both });
  });

  test('may each be stored in their own way', async () => {
    expect((await readPages({ ...a, compression: 5 }, { ...b, tile: [16, 16] })).samples).toEqual(both);
  });

  test('in colour are separate pictures, of which the first is read', async () => {
    const image = await readPages(colour, { ...colour, samples: colour.samples.toReversed() });
    expect(image).toMatchObject({ samples: colour.samples, format: expect.stringContaining('first of 2 pictures') });
  });

  test('keep their readings where a palette only colours them', async () => {
    const tags = palette([0, 65535], [0, 0], [0, 0]);
    const pages = [tagged([0, 1], tags, { bits: 1 }), tagged([1, 1], tags, { bits: 1 })];
    expect(await readPages(...pages)).toMatchObject({ bands: 2, samples: [0, 1, 1, 1] });
  });

  test('that are a mask mark the valid pixels', async () => {
    const mask = tagged([1, 0, 0, 1], { NewSubfileType: [4], PhotometricInterpretation: [4] }, { bits: 1 });
    expect(await readPages(a, mask, b)).toMatchObject({ samples: both, mask: [1, 0, 0, 1] });
  });
});

describe('colours', () => {
  test.each([
    ['of 16 bits', 257],
    ['of 8 bits', 1],
  ])('a palette %s is expanded, and its nodata becomes the mask', async (_, factor) => {
    const entries = [10, 20, 30, 40, 50, 60].map((value) => value * factor);
    const image = await readPages(tagged([1, 0], { ...palette(entries), GDAL_NODATA: '0' }, { bits: 1 }));
    expect(image).toMatchObject({ samples: [20, 40, 60, 10, 30, 50], mask: [1, 0], nodata: undefined });
    expect(image.fullScale).toBeUndefined();
  });

  test('a grey palette gives one band', async () => {
    const ramp = [65535, 257];
    expect((await readPages(tagged([1, 0], palette(ramp, ramp, ramp), { bits: 1 }))).samples).toEqual([1, 255]);
  });

  test.each([1, 4, 8, 12, 16, 32])('white-is-zero of %i bits is inverted, with its nodata', async (bits) => {
    const top = 2 ** bits - 1;
    const image = await readPages(tagged([0, 1], { PhotometricInterpretation: [0], GDAL_NODATA: '0' }, { bits }));
    expect(image).toMatchObject({ samples: [top, top - 1], nodata: top });
  });

  test('CMYK becomes RGB', async () => {
    const image = await readPages(
      tagged([255, 0, 55, 0, 0, 0, 0, 155], { PhotometricInterpretation: [5] }, { bands: 4 }),
    );
    expect(image).toMatchObject({ bands: 3, samples: [0, 255, 200, 100, 100, 100] });
  });

  test.each([
    [[0, 2], { samples: [1, 0, 4, 5], mask: [1, 0] }],
    [[1, 0], { samples: [1, 3, 4, 0], mask: [0, 1] }],
    [[0, 0], { samples: [1, 0, 3, 4, 5, 0], mask: undefined }],
    [[2, 2], { samples: [1, 0, 3, 4, 5, 0], mask: undefined }],
  ])('of extra samples %j, only a single alpha is the mask', async (ExtraSamples, expected) => {
    expect(await readPages(tagged([1, 0, 3, 4, 5, 0], { ExtraSamples }, { bands: 3 }))).toMatchObject(expected);
  });
});

describe('orientation', () => {
  const page = { width: 3, height: 2, bands: 2, samples: [1, 0, 2, 9, 3, 9, 4, 9, 5, 9, 6, 9] };

  test.each([1, 2, 3, 4, 5, 6, 7, 8])('%i turns samples and mask as a viewer does', async (orientation) => {
    const file = tiffOf([{ ...page, tags: { Orientation: [orientation], ExtraSamples: [2] } }]);
    const { data, info } = await sharp(file).autoOrient().extractChannel(0).raw().toBuffer({ resolveWithObject: true });
    const mask = [...data].map((sample) => Number(sample !== 1));
    expect(await read(file)).toMatchObject({ width: info.width, height: info.height, samples: [...data], mask });
  });

  test('is not applied to a georeferenced image', async () => {
    const image = await readPages({ ...page, tags: { Orientation: [6], ModelTiepoint: [0, 0, 0, 5, 5, 0] } });
    expect(image).toMatchObject({ width: 3, samples: page.samples });
  });
});

describe('metadata', () => {
  test.each([true, false])('comes back as it was written (compressed: %s)', async (compress) => {
    const image = {
      width: 2,
      height: 1,
      bands: 2,
      data: Uint16Array.of(1, 1000, 65535, 4),
      nodata: 65535,
      fullScale: 1000,
      wavelengths: [450.25, 1700],
      georeferencing: {
        ModelPixelScale: [28.5, 28.5, 0],
        ModelTiepoint: [0, 0, 0, 288776.25, 9120760.75, 0],
        GeoKeyDirectory: [1, 1, 0, 1, 1026, 34737, 4, 0],
        GeoDoubleParams: [298.257],
        GeoAsciiParams: 'UTM|',
      },
    };
    expect(await decode({ name: 'a.tif', bytes: encodeTiff(image, { compress }) })).toEqual(image);
  });

  test.each([
    ['-9999', -9999],
    ['nan', Number.NaN],
    ['-inf', -Infinity],
    ['-3,5e+38', -3.5e38],
    [' ', undefined],
  ])('nodata "%s" is %d', async (GDAL_NODATA, nodata) => {
    expect((await readPages(tagged([0], { GDAL_NODATA }))).nodata).toBe(nodata);
  });

  test.each([
    ['12 bits', 12, [], 4095],
    ['a declared largest value', 16, [1023], 1023],
    ['the default largest value', 16, [65535], undefined],
    ['a largest value that the samples pass', 16, [255], undefined],
  ])('the full scale of %s', async (_, bits, MaxSampleValue, fullScale) => {
    const bytes = tiffOf([tagged([300], { MaxSampleValue }, { bits })]);
    expect((await decode({ name: 'a.tif', bytes })).fullScale).toBe(fullScale);
  });

  const item = (name, sample, value) => `  <Item name="${name}" sample="${sample}">${value}</Item>\n`;
  const inUnit = (unit) => `<Item name="wavelength_units">${unit}</Item>${item('wavelength', 0, 0.45)}`;

  test.each([
    [inUnit('Micrometers') + item('wavelength', 1, 2.2), [450, 2200]],
    [item('CENTRAL_WAVELENGTH_UM', 1, 0.56) + item('CENTRAL_WAVELENGTH_UM', 0, 0.49), [490, 560]],
    [inUnit('Index') + item('wavelength', 1, 2), undefined],
    [inUnit('Micrometers'), undefined],
  ])("GDAL's wavelengths, case %#", async (items, wavelengths) => {
    const page = tagged([0, 0], { GDAL_METADATA: `<GDALMetadata>\n${items}</GDALMetadata>` }, { bands: 2 });
    expect((await readPages(page)).wavelengths).toEqual(wavelengths);
  });
});

// Ordinary files that other tools are known to misread or refuse.
import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { calibrate } from '../../src/imaging/calibration/calibrate.ts';
import { decodeImage } from '../../src/imaging/decode.ts';
import { captureFinder, familyOf, findCaptures } from '../../src/imaging/naming.ts';
import { bytesOf, typeOf } from '../../src/imaging/samples.ts';
import { encodePage, encodeTiff } from '../../src/imaging/tiff/write.ts';
import { readPages, read as readTiff } from './tiff/reading.ts';
import { tiffOf } from './tiff/writer.ts';
import { enviOf, named, plain, ramp, read, refusal } from './writers.ts';

const cube = ramp(8, 5, 3, Uint16Array);
const typeIn = async (files) => typeOf((await decodeImage(named(files))).data);
const filesOf = (names) => findCaptures(names.split(' ')).captures.map(({ files }) => files.join(' '));

describe('a fill value that its header rounds', () => {
  const lowest = -3.4028234663852886e38;

  test.each([
    [Float32Array, -3.4e38, lowest],
    [Float32Array, -3.402823e38, lowest],
    [Float32Array, 1e37, 9.96921e36],
    [Float64Array, -3.402823e38, lowest],
    [Float64Array, -1.79769e308, -Number.MAX_VALUE],
  ])('is nodata in TIFF and ENVI (%#)', async (Type, nodata, fill) => {
    const image = { width: 3, height: 1, bands: 1, data: Type.of(5, fill, 7) };
    const expected = [...Type.of(5, nodata, 7)];
    expect((await read({ 'a.tif': encodeTiff({ ...image, nodata }, { compress: false }) })).data).toEqual(expected);
    expect((await read(enviOf(image, { extra: `data ignore value = ${nodata}` }))).data).toEqual(expected);
  });
});

describe('a band with no reading', () => {
  const withBands = (image, empty, value) => ({
    ...image,
    data: image.data.map((sample, at) => (empty.includes(at % image.bands) ? value : sample)),
  });

  test.each([
    withBands(ramp(4, 3, 5, Float32Array), [1, 2], Number.NaN),
    { ...withBands(ramp(4, 3, 5, Int16Array), [1, 2], -9999), nodata: -9999 },
  ])('is left out, with a note (%#)', (image) => {
    expect(calibrate({ ...image, wavelengths: [1, 2, 3, 4, 5] })).toMatchObject({
      bands: 3,
      sourceBands: [1, 4, 5],
      wavelengths: [1, 4, 5],
      notes: ['Bands 2-3 hold no reading, and were left out.'],
    });
  });

  test('stays where it has one reading, or where all bands are empty', () => {
    const image = withBands(ramp(4, 3, 2, Float32Array), [1], Number.NaN);
    image.data[23] = 1;
    expect(calibrate(image)).toMatchObject({ bands: 2, notes: undefined });
    expect(calibrate(image, { crop: { x: 0, y: 0, width: 3, height: 3 } }).sourceBands).toEqual([1]);
    expect(calibrate(withBands(image, [0, 1], Number.NaN)).bands).toBe(2);
  });
});

describe('a fourth band that is tagged as alpha', () => {
  const withFourth = (fourth, bits = 8) =>
    readPages({
      width: fourth.length,
      height: 1,
      bands: 4,
      bits,
      samples: fourth.flatMap((last) => [1, 2, 3, last]),
      tags: { PhotometricInterpretation: [2], ExtraSamples: [2] },
    });

  test.each([
    ['readings', [200, 90, 201, 198], 8],
    ['two levels', [200, 200, 200, 50], 8],
    ['readings inside a black border', [0, 0, 0, 0, 0, 3000, 3100, 900], 16],
    ['a saturated belt', [255, 255, 255, 60, 62], 8],
  ])('is kept where it holds %s', async (_, fourth, bits) => {
    expect(await withFourth(fourth, bits)).toMatchObject({
      bands: 4,
      mask: undefined,
      notes: [expect.stringContaining('Band 4')],
    });
  });

  test.each([
    [[255, 255], 8, undefined],
    [[0, 255, 0], 16, [0, 1, 0]],
    [[0, 40, 128, 200, 255], 8, [0, 1, 1, 1, 1]],
    [[0, 9000, 65535], 16, [0, 1, 1]],
  ])('is a mask where it holds %j', async (fourth, bits, mask) => {
    expect(await withFourth(fourth, bits)).toMatchObject({ bands: 3, mask });
  });
});

describe("a TIFF's pages", () => {
  const page = (ImageDescription, first = 1) => ({
    width: 2,
    height: 1,
    samples: [first, first + 1],
    tags: { ImageDescription },
  });
  const pages = (description, count = 4) =>
    tiffOf(Array.from({ length: count }, (_, index) => page(description, index)));
  const ome = (sizes) => `<OME xmlns="x"><Image><Pixels ${sizes}></Pixels></Image></OME>`;

  test.each(['ImageJ=1.54\nimages=3\nslices=3', '{"shape": [3, 1, 2], "truncated": true}'])(
    'may all stand behind the directory of %j',
    async (ImageDescription) => {
      const fields = {
        ImageWidth: Uint16Array.of(2),
        ImageLength: Uint16Array.of(1),
        BitsPerSample: Uint16Array.of(8),
        ImageDescription,
      };
      const stack = (further) => Buffer.concat([encodePage([Uint8Array.of(1, 2)], fields), Buffer.from(further)]);
      expect(await readTiff(stack([3, 4, 5, 6]))).toMatchObject({ bands: 3, samples: [1, 3, 5, 2, 4, 6] });
      expect((await refusal({ 'a.tif': stack([3, 4]) })).code).toBe('truncated');
    },
  );

  test.each([
    [ome('SizeC="1" SizeZ="1" SizeT="4"'), 'time axis'],
    [ome('SizeC="2" SizeZ="1" SizeT="2"'), 'time axis'],
    [ome('SizeC="1" SizeZ="4" SizeT="1"'), 'depth axis'],
    [ome('SizeC="2"></Pixels><Pixels SizeC="2"'), 'separate images'],
    ['ImageJ=1.54\nimages=4\nframes=4', 'time axis'],
    ['ImageJ=1.54\nimages=4\nchannels=2\nslices=2', 'depth axis'],
    ['{"shape": [4, 1, 2], "axes": "TYX"}', 'time axis'],
    ['{"shape": [2, 2, 1, 2]}', '2 axes'],
  ])('are no bands under %j', async (description, cause) => {
    expect(await refusal({ 'a.tif': pages(description) })).toEqual({
      code: 'unsupported',
      message: expect.stringContaining(cause),
    });
  });

  test.each([
    ome('SizeC="4" SizeT="1"'),
    ome('SizeC="4" SizeT="50"'),
    'ImageJ=1.54\nimages=4\nslices=4',
    '{"shape": [1, 4, 1, 2]}',
  ])('are bands under %j', async (description) => expect((await readTiff(pages(description))).bands).toBe(4));
});

test("GDAL's mask file gives the valid pixels of the image that it is named for", async () => {
  const mask = encodeTiff({ width: 3, height: 1, bands: 1, data: Uint8Array.of(255, 0, 255) });
  expect((await read({ 'a.tif': encodeTiff(ramp(3, 1, 2)), 'a.tif.msk': mask })).valid).toEqual([1, 0, 1]);
  expect((await read({ ...enviOf(ramp(3, 1, 2)), 'a.raw.msk': mask })).valid).toEqual([1, 0, 1]);
  expect((await refusal({ 'a.tif': encodeTiff(cube), 'a.tif.msk': mask })).message).toContain('a.tif.msk is 3 × 1');
  expect(filesOf('a.tif a.tif.msk a.png b.hdr b.img b.img.msk c.tif.msk')).toEqual([
    'a.tif a.tif.msk',
    'a.png',
    'b.hdr b.img b.img.msk',
  ]);
  expect(captureFinder(['a.tif', 'a.tif.msk'])('a.tif').files).toEqual(['a.tif', 'a.tif.msk']);
});

describe('ENVI', () => {
  test.each([
    ['a.hdr a.ref a.log', ['a.hdr a.ref']],
    ['a.hdr a.f32 a.png', ['a.hdr a.f32', 'a.png']],
    ['a.hdr a.raw a.cue', ['a.hdr a.raw']],
    ['a.hdr a.tmp a.001', ['a.hdr']],
    ['a.hdr a.tif a.pdf', ['a.tif']],
  ])('data of any extension is found among %j', (names, captures) => expect(filesOf(names)).toEqual(captures));

  test("one capture's files are one family, and numbered frames are not", () => {
    const names = ['a.b.hdr', 'a.b.rfl', 'a.b.rfl.msk', 'WHITEDARKREF_a.b.raw', 'a.b_dark_ref.hdr'];
    expect(new Set(names.map(familyOf)).size).toBe(1);
    expect(new Set(['v1.2', 'v1.2.hdr'].map(familyOf)).size).toBe(1);
    expect(new Set(['line.f0001.png', 'line.f0002.png'].map(familyOf)).size).toBe(2);
  });

  test('padding of under a line is passed over, unless a wider image explains it', async () => {
    const padded = (spare) => ({
      ...enviOf(cube),
      'a.raw': Buffer.concat([enviOf(cube)['a.raw'], Buffer.from(spare)]),
    });
    for (const spare of [[1, 2, 3], Buffer.alloc(30), Buffer.alloc(47)]) {
      expect(await read(padded(spare))).toMatchObject({
        ...plain(cube),
        notes: [expect.stringContaining(`${spare.length} bytes`)],
      });
    }
    expect((await refusal(padded(Buffer.alloc(48)))).code).toBe('mismatch');
    const files = enviOf(cube);
    expect((await refusal({ ...files, 'a.hdr': files['a.hdr'].replace('samples = 8', 'samples = 7') })).code).toBe(
      'mismatch',
    );
  });

  test.each([
    ['wavelength = {450, 500}', '2 values for 3 bands'],
    ['wavelength = {450,5, 550,5, 650,5}', 'decimal comma'],
    ['wavelength = {red, green, blue}', 'more than numbers'],
    ['bbl = {1, 0}', '"bbl"'],
  ])('%j costs only that list', async (extra, note) => {
    expect(await read(enviOf(cube, { extra }))).toMatchObject({
      ...plain(cube),
      wavelengths: undefined,
      badBands: undefined,
      notes: [expect.stringContaining(note)],
    });
  });

  // The right values are GDAL's geotransforms for these headers.
  test.each([
    ['1, 1, 100, 500, 2, 3, rotation=180', [2, 0, 0, 100, 0, 3, 0, 500]],
    ['2, 3, 100, 500, 2, 3, rotation=-180', [2, 0, 0, 98, 0, 3, 0, 506]],
    ['1, 1, 100, 500, 2, 3, rotation=30', [1.732, 1, 0, 100, 1.5, -2.598, 0, 500]],
  ])('a raster at %j lies where GDAL puts it', async (place, rows) => {
    const { georeferencing } = await read(enviOf(cube, { extra: `map info = {UTM, ${place}}` }));
    expect(georeferencing.ModelTransformation.slice(0, 8)).toEqual(rows.map((value) => expect.closeTo(value)));
  });
});

describe("ESRI's header", () => {
  const size = 'NROWS 5\nNCOLS 8\nNBANDS 3\n';
  const signed = ramp(8, 5, 3, Int16Array);

  test.each([
    ['NBITS 16', cube, {}, {}],
    [
      'nbits\t16\r\nbyteorder M\r\nlayout BSQ\r\nskipbytes 7',
      cube,
      { bigEndian: true, interleave: 'bsq', offset: 7 },
      {},
    ],
    [
      'NBITS 12\nWAVELENGTHS\n450\n550\n650\nWAVELENGTHS_END',
      cube,
      {},
      { fullScale: 4095, wavelengths: [450, 550, 650] },
    ],
    ['NBITS 16\nPIXELTYPE SIGNEDINT\nNODATA -9\nBANDROWBYTES 16\nTOTALROWBYTES 48', signed, {}, { nodata: -9 }],
    ['NBITS 32\nPIXELTYPE FLOAT\nLAYOUT BIP', ramp(8, 5, 3, Float32Array), { interleave: 'bip' }, {}],
    [
      'ULXMAP 101\nULYMAP 498.5\nXDIM 2\nYDIM 3',
      ramp(8, 5, 3),
      {},
      { georeferencing: { ModelPixelScale: [2, 3, 0], ModelTiepoint: [0.5, 0.5, 0, 101, 498.5, 0] } },
    ],
  ])('is read with %j', async (keys, image, layout, more) => {
    expect(await read({ ...enviOf(image, layout), 'a.hdr': size + keys })).toMatchObject({ ...plain(image), ...more });
  });

  test.each([
    ['a.flt', 'nbits 32', 'float32'],
    ['a.FLT', '', 'float32'],
    ['a.flt', 'nbits 32\nnodata_value -9999', 'float32'],
    ['a.bil', 'nbits 32\nnodata -3.4e38', 'float32'],
    ['a.flt', 'nbits 32\npixeltype signedint', 'int32'],
    ['a.bil', 'nbits 32\nnodata -9999', 'int32'],
    ['a.bil', 'nbits 32', 'uint32'],
  ])('makes %s with %j %s', async (name, keys, type) => {
    expect(await typeIn({ 'a.hdr': size + keys, [name]: bytesOf(ramp(8, 5, 3, Float32Array).data) })).toBe(type);
  });

  test.each([
    ['NBITS 4', '4 bits'],
    ['NBITS 16\nBANDROWBYTES 18', 'padding'],
  ])('is refused with %j', async (keys, cause) => {
    expect((await refusal({ ...enviOf(cube), 'a.hdr': size + keys })).message).toContain(cause);
  });
});

describe('a MATLAB file', () => {
  const words = (...values) => bytesOf(Uint32Array.from(values));
  const element = (type, body) => Buffer.concat([words(type, body.length), body], 8 + 8 * Math.ceil(body.length / 8));
  const start = (title = 'MATLAB 5.0 MAT-file') => Buffer.from(`${title.padEnd(124)}\0\x01IM`, 'latin1');

  /** Stored as uint16, and of the class double unless another is given. */
  function variable(name, { width, height, bands, data }, compressed = false, classCode = 6) {
    const columns = data.map(
      (_, at) =>
        data[((at % height) * width + (Math.floor(at / height) % width)) * bands + Math.floor(at / height / width)],
    );
    const axes = bands > 1 ? words(height, width, bands) : words(height, width);
    const matrix = element(
      14,
      Buffer.concat([
        element(6, words(classCode, 0)),
        element(5, axes),
        element(1, Buffer.from(name)),
        element(4, bytesOf(columns)),
      ]),
    );
    return compressed ? Buffer.concat([words(15, deflateSync(matrix).length), deflateSync(matrix)]) : matrix;
  }
  const matOf = (...variables) => ({ 'a.mat': Buffer.concat([start(), ...variables]) });
  const matrix = ramp(8, 5, 1, Uint16Array);

  test.each([false, true])('gives its one cube, or its only matrix (compressed: %s)', async (compressed) => {
    expect(await read(matOf(variable('truth', matrix, compressed), variable('cube', cube, compressed)))).toMatchObject(
      plain(cube),
    );
    expect(await read(matOf(variable('depth', matrix, compressed)))).toMatchObject(plain(matrix));
    const whole = matOf(variable('cube', cube, compressed))['a.mat'];
    for (const length of [10, 128, 131, 150, whole.length - 1]) {
      expect((await refusal({ 'a.mat': whole.subarray(0, length) })).code).toBe('truncated');
    }
  });

  test.each([
    [6, 'float64'],
    [7, 'float32'],
    [11, 'uint16'],
    [12, 'int32'],
    [15, 'uint64'],
  ])('of the class %i is %s, however it is stored', async (classCode, type) => {
    const files = matOf(variable('cube', cube, true, classCode));
    expect([await typeIn(files), (await read(files)).data.map(Number)]).toEqual([type, [...cube.data]]);
  });

  test.each([
    [matOf(variable('raw', cube), variable('white', cube, true)), 'several cubes: "raw" (5 × 8 × 3), "white"'],
    [
      matOf(variable('V', matrix), variable('nRow', ramp(1, 1, 1, Uint16Array))),
      'no cube, only "V" (5 × 8), "nRow" (1 × 1)',
    ],
    [{ 'a.mat': start('MATLAB 7.3 MAT-file') }, '-v7'],
  ])('is refused where it is not clear (%#)', async (files, cause) => {
    expect(await refusal(files)).toEqual({ code: 'unsupported', message: expect.stringContaining(cause) });
  });
});

describe("the bands' gains and offsets", () => {
  const counts = { width: 2, height: 1, bands: 2, data: Int16Array.of(10, 20, 30, -9) };
  const withKeys = (extra) => read(enviOf(counts, { extra }));
  const item = (name, sample, value) => `<Item name="${name}" sample="${sample}" role="${name}">${value}</Item>`;
  const withItems = (items) =>
    read({
      'a.tif': tiffOf([{ width: 2, height: 1, bands: 2, samples: [10, 20, 30, 40], tags: { GDAL_METADATA: items } }]),
    });

  test("are applied to ENVI's samples, and nodata stays invalid", async () => {
    const keys = 'data gain values = {0.5, 2}\ndata offset values = {1, -1}\ndata ignore value = -9\nceiling = 4095';
    const image = await withKeys(keys);
    expect([image.data, image.fullScale]).toEqual([[6, 39, 16, NaN], undefined]);
    expect((await withKeys('data offset values = {1, 2}')).data).toEqual([11, 22, 31, -7]);
  });

  test.each(['{1, 1}', '{0, 0}', '{2}'])('leave the samples as they are where the gains are %s', async (gains) => {
    expect(await withKeys(`data gain values = ${gains}`)).toMatchObject({ data: [...counts.data] });
  });

  test('are applied to a TIFF where they differ', async () => {
    expect((await withItems(item('scale', 0, 2) + item('offset', 1, 1))).data).toEqual([20, 21, 60, 41]);
    expect((await withItems(item('scale', 0, 2) + item('scale', 1, 2))).data).toEqual([10, 20, 30, 40]);
  });
});

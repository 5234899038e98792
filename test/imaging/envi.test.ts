import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { enviOf, plain, ramp, read, refusal } from './writers.ts';

const cube = ramp(4, 2, 3, Uint16Array);
const withHeader = (change: (text: string) => string | Buffer, options = {}) => {
  const files = enviOf(cube, options);
  return { ...files, 'a.hdr': change(files['a.hdr'] as string) };
};
const readWith = (extra: string, image = cube) => read(enviOf(image, { extra }));

test('reads every type in every layout and byte order, after any offset', async () => {
  const types = [
    Uint8Array,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float32Array,
    Float64Array,
    BigInt64Array,
    BigUint64Array,
  ];
  for (const image of types.map((Type) => ramp(5, 3, 7, Type))) {
    for (const interleave of ['bsq', 'bil', 'bip']) {
      for (const [bigEndian, offset] of [
        [false, 0],
        [true, 0],
        [false, 3],
        [true, 128],
      ] as const) {
        expect(await read(enviOf(image, { interleave, bigEndian, offset }))).toMatchObject(plain(image));
      }
    }
  }
});

test.each<[string, (text: string) => string | Buffer]>([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a byte order mark', (text) => `\uFEFF${text}`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ["Windows' own encoding", (text) => Buffer.from(text, 'latin1')],
  ['capitals', (text) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase())],
  ['tabs and empty lines', (text) => `\n${text.replaceAll(' ', '\t').replaceAll('\n', ' \n\n')}`],
  ['comments', (text) => text.replaceAll('\n', ' ; why\n; bands = 9\n')],
  ['empty values', (text) => `${text}\nbbl = {}\nsensor type =\ndata ignore value =\n`],
  ['no byte order or offset', (text) => text.replace(/(byte order|header offset).*\n/g, '')],
  ['leading commas', (text) => text.replaceAll(', ', '\n,')],
  ['a brace on its own line', (text) => text.replace('{', '\n{\n')],
  ['keys within a description', (text) => text.replace('\n', '\ndescription = {\nbands = 9,\n; lines = 1}\n')],
])('reads a header with %s', async (_, change) => {
  const files = withHeader(change, { extra: 'wavelength units = µm\nwavelength = {0.45, 0.55, 0.6505}' });
  expect(await read(files)).toMatchObject({ ...plain(cube), wavelengths: [450, 550, 650.5] });
});

test.each([
  ['wavelength = {450, 550, 650,}', [450, 550, 650]],
  ['wavelength = {0.45, 0.55, 2.1}\nwavelength units = Unknown', [450, 550, 2100]],
  ['wavelength = {4.5e2, 550, 650}\nwavelength units = Nanometers', [450, 550, 650]],
  ['wavelength = {1, 2, 3}', undefined],
  ['wavelength = {0, 0, 0}', undefined],
  ['wavelength = {450, 550, 650}\nwavelength units = Index', undefined],
])('takes %j as the wavelengths %j', async (extra, wavelengths) => {
  expect((await readWith(extra)).wavelengths).toEqual(wavelengths);
});

test('gives the bad bands, nodata and a full scale that is not just the depth', async () => {
  const extra = 'bbl = {1, 0, 1.0}\ndata ignore value = 9\nreflectance scale factor = 10000';
  expect(await readWith(extra)).toMatchObject({ badBands: [1], nodata: 9, fullScale: 10_000 });
  expect((await readWith('bit depth = 12\nceiling = 8190')).fullScale).toBe(8190);
  expect((await readWith('bit depth = 16\nreflectance scale factor = 1')).fullScale).toBeUndefined();
  expect((await readWith('data ignore value = NaN', ramp(2, 2, 1, Float32Array))).nodata).toBeUndefined();
});

test('places a map by its EPSG code, else by its text', async () => {
  const place = async (extra) => (await readWith(extra)).georeferencing;
  expect(await place('map info = {UTM, 1.5, 1, 440720, 3751320, 60, 30, 11, South, WGS-84, units=Meters}')).toEqual({
    ModelPixelScale: [60, 30, 0],
    ModelTiepoint: [0.5, 0, 0, 440720, 3751320, 0],
    GeoKeyDirectory: [1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 32711],
  });
  const turned = await place(
    'map info = {Albers, 1, 1, 10, 20, 2, 2, rotation=90}\ncoordinate system string = {PROJCS[]}',
  );
  expect(turned.GeoAsciiParams).toBe('ESRI PE String = PROJCS[]|');
  expect(turned.ModelTransformation.slice(0, 8)).toEqual(
    [0, 2, 0, 10, 2, 0, 0, 20].map((value) => expect.closeTo(value)),
  );
  expect(await place('map info = {Arbitrary, 1, 1, 0, 0, 1, 1}')).toBeUndefined();
});

test('unpacks gzip, but no further than the header describes', async () => {
  const { 'a.hdr': header, 'a.raw': data } = enviOf(cube, { extra: 'file compression = 1' });
  expect(await read({ 'a.hdr': header, 'a.raw': gzipSync(data) })).toMatchObject(plain(cube));
  expect((await refusal({ 'a.hdr': header, 'a.raw': gzipSync(data).subarray(0, 30) })).code).toBe('truncated');
  expect((await refusal({ 'a.hdr': header, 'a.raw': gzipSync(Buffer.alloc(1e6)) })).message).toMatch(/unpacks to more/);
});

test('takes as its data the one file that fits', async () => {
  const { 'a.hdr': header, 'a.raw': data } = enviOf(cube);
  expect(await read({ 'a.hdr': header, 'a.dat': 'a log', 'a.raw': data })).toMatchObject(plain(cube));
  expect((await refusal({ 'a.hdr': header, 'a.dat': data, 'a.raw': data })).message).toMatch(/both a.dat and a.raw/);
  expect((await refusal({ 'a.hdr': header })).code).toBe('truncated');
  expect(await refusal({ 'a.raw': data })).toEqual({ code: 'truncated', message: expect.stringContaining('.hdr') });
});

test.each([
  ['lines = 2', 'lines = 3', 'truncated', 'a.raw holds 48 bytes, but a.hdr describes 72 (4 × 3 × 3, uint16)'],
  ['type = 12', 'type = 1', 'mismatch', 'a.raw holds 48 bytes, but a.hdr describes 24'],
  ['type = 12', 'type = 6', 'unsupported', 'complex'],
  ['interleave = bil', '', 'truncated', '"interleave"'],
  ['bil', 'bli', 'corrupt', 'not bsq, bil or bip'],
  ['order = 0', 'order = 2', 'corrupt', 'not 0 or 1'],
  ['lines = 2', 'lines = 2\nlines = 1', 'corrupt', 'both "2" and "1"'],
  ['lines = 2', 'lines = 2,0', 'corrupt', '"2,0"'],
  ['lines = 2', 'lines = 2\nmajor frame offsets = {4, 0}', 'unsupported', 'frame offsets'],
  ['ENVI', '#?RADIANCE', 'unsupported', 'no ENVI header'],
])('refuses %j changed to %j', async (from, to, code, cause) => {
  const files = withHeader((text) => text.replace(from, to));
  expect(await refusal(files)).toEqual({ code, message: expect.stringContaining(cause) });
});

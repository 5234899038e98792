// Other people's files against what GDAL reads from them. TIFF has its own test.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { typeOf } from '../../src/imaging/samples.ts';
import { readHeader, readImage } from '../../src/index.ts';
import { readJson } from '../support/archive.ts';
import { dataPath, hasData } from '../support/data.ts';

const expected = hasData ? readJson(dataPath('formats/expected.json')) : {};
const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** GDAL's hash is of a palette's indices, so colours are looked up backwards in the file's own table. */
function indicesOf(file: Buffer, { data, bands }) {
  const isPng = file[0] === 0x89;
  const start = isPng ? file.indexOf('PLTE') + 4 : 14 + file.readUInt32LE(14);
  const colours = Array.from({ length: 256 }, (_, index) =>
    isPng
      ? [...file.subarray(start + 3 * index).subarray(0, 3)]
      : [...file.subarray(start + 4 * index).subarray(0, 3)].reverse(),
  ).map((colour) => colour.slice(0, bands).join());
  return new Uint8Array(data.length / bands).map((_, pixel) =>
    colours.indexOf(data.subarray(pixel * bands, (pixel + 1) * bands).join()),
  );
}

/** The samples as GDAL hashes them: before any palette, alpha or rotation. */
async function asStored(path: string, image, channels: string[]) {
  if (channels[0] === 'Palette') return indicesOf(readFileSync(path), image);
  if (channels.at(-1) !== 'Alpha') return image.data;
  const alpha = await sharp(path).extractChannel('alpha').raw().toBuffer();
  expect(image.valid).toEqual(Uint8Array.from(alpha, Math.sign));
  return new Uint8Array(4 * alpha.length).map((_, at) => (at % 4 === 3 ? alpha[at >> 2] : image.data[at - (at >> 2)]));
}

test.skipIf(!hasData)("gives GDAL's samples for every file", async () => {
  const names = Object.keys(expected).filter((name) => !/^(tiff|cubes)\//.test(name));
  expect(names.length).toBeGreaterThan(30);
  for (const name of names) {
    const { width, height, bands, type, channels, sha256: hash } = expected[name];
    const path = dataPath('formats', name);
    const image = await readImage(path);
    const shape = {
      width,
      height,
      type,
      bands: channels[0] === 'Palette' ? image.bands : bands - Number(channels.includes('Alpha')),
    };
    expect({ ...image, data: undefined, type: typeOf(image.data) }, name).toMatchObject(shape);
    expect(await readHeader(path), name).toMatchObject(shape);
    if (!name.startsWith('jpeg/')) expect.soft(sha256(await asStored(path, image, channels)), name).toBe(hash);
  }
});

test.skipIf(!hasData)('turns the JPEGs of one picture the same way up', async () => {
  const [first, ...others] = await Promise.all(
    [3, 5, 6, 7].map((turn) => readImage(dataPath(`formats/jpeg/hopper_orientation_${turn}.jpg`))),
  );
  for (const { data } of others) {
    const total = (data as Uint8Array).reduce((sum, value, at) => sum + Math.abs(value - Number(first.data[at])), 0);
    expect(total / data.length).toBeLessThan(6);
  }
});

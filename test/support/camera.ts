// The files that cameras write, and the ways in which they write them.
import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import sharp from 'sharp';

/** One byte a pixel: a fruit on a belt. With `spot`, the fruit has a dark square, whose place follows from it. */
export function fruitPixels({ size = 64, belt = 90, spot = 0 } = {}) {
  const [spotX, spotY] = [size / 2 - 10 + (spot % 12), size / 2 - 10 + (Math.floor(spot / 12) % 12)];
  return Buffer.from(
    Array.from({ length: size * size }, (_, pixel) => {
      const [x, y] = [pixel % size, Math.floor(pixel / size)];
      if (spot > 0 && x >= spotX && x < spotX + 7 && y >= spotY && y < spotY + 7) return 30;
      return Math.hypot(x - size / 2, y - size / 2) < size / 3 ? 200 : belt;
    }),
  );
}

/** 24 bits a pixel, so all frames of one size are files of one size. The size must be a multiple of 4. */
export function fruitBmp(fruit: Parameters<typeof fruitPixels>[0] = {}, pixels = fruitPixels(fruit)) {
  const { size = 64 } = fruit;
  const header = Buffer.alloc(54);
  header.write('BM');
  const fields = { 2: 54 + 3 * size * size, 10: 54, 14: 40, 18: size, 22: size, 26: 0x180001 };
  for (const [at, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(at));
  return Buffer.concat([header, Buffer.from([...pixels].flatMap((grey) => [grey, grey, grey]))]);
}

/** Grey pages of 64 × 64. The bytes of fewer pages are its start, but for the link to the next page. */
export function pagedTiff(pages: Buffer[]) {
  const pageBytes = 114 + 64 * 64;
  const parts = pages.flatMap((pixels, page) => {
    const at = 8 + page * pageBytes;
    const tags = { 256: 64, 257: 64, 258: 8, 259: 1, 262: 1, 273: at + 114, 277: 1, 278: 64, 279: pixels.length };
    const directory = Buffer.alloc(114);
    directory.writeUInt16LE(9);
    Object.entries(tags).forEach(([tag, value], index) => {
      [Number(tag) + 0x40000, 1, value].forEach((word, part) =>
        directory.writeUInt32LE(word, 2 + 12 * index + 4 * part),
      );
    });
    directory.writeUInt32LE(page + 1 < pages.length ? at + pageBytes : 0, 110);
    return [directory, pixels];
  });
  return Buffer.concat([Buffer.from('II*\0\x08\0\0\0', 'latin1'), ...parts]);
}

/** A fruit with a sensor's noise, of up to this many levels. The same levels give the same noise. */
export async function noisyPicture(format: string, levels: number) {
  let state = levels;
  const noise = () => (state = (state * 48_271) % 2_147_483_647) % levels;
  const pixels = Buffer.from(fruitPixels().map((grey) => grey - noise()));
  if (format === 'bmp') return fruitBmp({}, pixels);
  if (format === 'tif') return pagedTiff([pixels]);
  return sharp(pixels, { raw: { width: 64, height: 64, channels: 1 } })
    .toFormat(format as 'png')
    .toBuffer();
}

/** An ENVI pair of 64 × 64 and one band, by file name. */
export const enviPair = (stem: string, pixels = fruitPixels()) => ({
  [`${stem}.hdr`]: Buffer.from('ENVI\nsamples = 64\nlines = 64\nbands = 1\ndata type = 1\ninterleave = bsq\n'),
  [`${stem}.raw`]: pixels,
});

/** Writes into a file without emptying it. */
export function writeAt(path: string, bytes: Uint8Array, offset = 0) {
  const file = openSync(path, 'r+');
  writeSync(file, bytes, 0, bytes.length, offset);
  closeSync(file);
}

/** Gives a new file its size before any data, as Samba does. */
export function presize(path: string, size: number) {
  const file = openSync(path, 'w');
  ftruncateSync(file, size);
  closeSync(file);
}

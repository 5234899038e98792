import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeRows } from '../../src/imaging/decoders/png-rows.ts';
import { paint } from '../support/scenes.ts';
import { pngOf, ramp, read, refusal, sharpOf } from './writers.ts';

/** The guess of each filter, as the PNG standard gives it. */
const guesses = [
  () => 0,
  (left) => left,
  (_, above) => above,
  (left, above) => (left + above) >> 1,
  (left, above, corner) =>
    [left, above, corner].sort((a, b) => Math.abs(left + above - corner - a) - Math.abs(left + above - corner - b))[0],
];

test('every filter is undone, at every size of pixel', () => {
  const shapes = fc.record({
    width: fc.integer({ min: 1, max: 20 }),
    bands: fc.integer({ min: 1, max: 4 }),
    size: fc.constantFrom(1, 2),
  });
  const bytes = fc.array(fc.oneof(fc.nat(255), fc.nat(3)), { minLength: 101, maxLength: 101 });
  fc.assert(
    fc.property(shapes, fc.array(fc.nat(4), { minLength: 1 }), bytes, ({ width, bands, size }, filters, noise) => {
      const step = bands * size;
      const rows = filters.map((_, y) => Array.from({ length: width * step }, (_, at) => noise[(y * 37 + at) % 101]));
      const byteAt = (y, at) => rows[y]?.[at] ?? 0;
      const stored = rows.flatMap((row, y) => [
        filters[y],
        ...row.map(
          (byte, at) => byte - guesses[filters[y]](byteAt(y, at - step), byteAt(y - 1, at), byteAt(y - 1, at - step)),
        ),
      ]);
      const samples = decodeRows(
        'a.png',
        [deflateSync(Buffer.from(stored))],
        { width, height: rows.length, bands },
        size === 1 ? 'uint8' : 'uint16',
      );
      const plain = Buffer.from(rows.flat());
      expect([...samples]).toEqual(Array.from(samples, (_, at) => plain.readUIntBE(at * size, size)));
      expect(samples.byteLength).toBe(plain.length);
    }),
    { numRuns: 200 },
  );
});

test('a frame of many batches and chunks is what libvips wrote', async () => {
  const image = paint(500, 400, 3, (x, y, band) => (x * y + 40 * band + ((x * 7919) % 13)) & 255);
  const { data } = await read({ 'a.png': await sharpOf(image).png({ adaptiveFiltering: true }).toBuffer() });
  expect(Buffer.from(data).equals(Buffer.from(image.data))).toBe(true);
});

test('no changed byte of the header or the pixels gives another picture', async () => {
  const whole = pngOf(ramp(5, 4, 3));
  const expected = await read({ 'a.png': whole });
  for (let at = 8; at < whole.length; at++) {
    const files = { 'a.png': Buffer.from(whole).fill(whole[at] ^ 1, at, at + 1) };
    const { code } = await refusal(files);
    if (code === 'none') expect(await read(files)).toEqual(expected);
    else expect(['corrupt', 'truncated']).toContain(code);
  }
});

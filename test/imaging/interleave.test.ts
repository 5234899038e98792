import fc from 'fast-check';
import { expect, test } from 'vitest';
import { interleave } from '../../src/imaging/interleave.ts';
import { bytesOf, sizeOf } from '../../src/imaging/samples.ts';

function check(width, height, bands, type, layout) {
  const size = sizeOf(type);
  // One byte in, so that the source is misaligned.
  const source = new Uint8Array(1 + width * height * bands * size).map((_, i) => Math.imul(i, 0x9e3779b1) >>> 24);
  const expected = Buffer.alloc(source.length - 1).map((_, i) => {
    const [band, pixel] = [Math.floor(i / size) % bands, Math.floor(i / size / bands)];
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    const row = layout === 'bsq' ? band * height + y : y * bands + band;
    return source[1 + (row * width + x) * size + (i % size)];
  });
  expect(bytesOf(interleave(source.subarray(1), { width, height, bands }, type, layout)).equals(expected)).toBe(true);
}

test('puts each sample of any small cube in its place', () => {
  const upTo = (max) => fc.integer({ min: 1, max });
  const types = fc.constantFrom('uint8', 'int16', 'float32', 'float64');
  fc.assert(fc.property(upTo(40), upTo(5), upTo(19), types, fc.constantFrom('bsq', 'bil'), check), { numRuns: 300 });
});

test.each(['bsq', 'bil'])('handles %s lines longer than a batch, and thousands of bands', (layout) => {
  check(50_001, 2, 3, 'uint16', layout);
  check(67, 2, 4096, 'uint8', layout);
});

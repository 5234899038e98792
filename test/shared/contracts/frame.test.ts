import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFrame, frameKey } from '../../../src/shared/contracts/frame.ts';

const frameOf = (address, version, more = {}) =>
  createFrame({ input: address, name: 'a', files: [{ address, version }], tags: {}, ...more });

test("a frame's id follows from its place, its version and its references alone", () => {
  const reference = [{ address: '/in/ref.png', version: '1' }];
  const ids = [
    frameOf('/in/a.png', '1'),
    frameOf('/in/a.png', '2'),
    frameOf('/in/a.tif', '1'),
    frameOf('/other/a.png', '1'),
    frameOf('/in/a.png', '1', { white: reference }),
    frameOf('/in/a.png', '1', { dark: reference }),
  ].map(({ id }) => id);
  expect(new Set(ids).size).toBe(6);
  expect(frameOf('/in/a.png', '1', { name: 'in/a.png', tags: { lot: '7' } }).id).toBe(ids[0]);
});

test('a key is readable', () => {
  expect(frameKey('night', { id: 'f1', name: 'lot 7/é.png' }, 'result.json')).toBe(
    'night/frames/lot 7/é.png-f1/result.json',
  );
});

test('any name gives a key that stays in its run and that any store can hold', () => {
  const part = fc.oneof(fc.constantFrom('', '.', '..', 'a\\..\\b', '語'.repeat(120)), fc.string({ unit: 'binary' }));
  const holds = (parts) => {
    const key = frameKey('run', { id: 'f0123456789abcdef', name: parts.join('/') }, 'result.json');
    expect(key).toMatch(/^run\/frames\/[^\p{Cc}\\]+$/u);
    expect(Buffer.byteLength(key)).toBeLessThan(800);
    for (const name of key.split('/')) {
      expect(name).not.toMatch(/^\.*$/);
      expect(Buffer.byteLength(name)).toBeLessThan(256);
    }
  };
  fc.assert(fc.property(fc.array(part), holds));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCaptures } from '../../../src/imaging/naming.ts';
import { inParts } from '../../../src/producer/archive/folder-parts.ts';

const stems = ['a', 'a-1', 'a.v2', 'a_1', 'ab', 'darker', 'whim', 'z'];
const names = [
  ...stems.flatMap((stem) =>
    ['', '.png', '.png.hdr', '.hdr', '.raw', '.bil', '.bil.hdr', '_whiteref.png', '-dark-ref.hdr'].map(
      (end) => stem + end,
    ),
  ),
  ...stems.flatMap((stem) => [`WHITEREF_${stem}.hdr`, `WHITEREF_${stem}.raw`, `DarkRef_${stem}.png`]),
  'whiteReference',
  'whiteReference.hdr',
  'dark_ref.png',
].sort();

test('a folder that is listed page by page has the captures of the whole', async () => {
  const holds = async (held, pageSize) => {
    const versioned = (some) => new Map(some.map((name) => [name, '1']));
    const source = {
      readFolder: async (_, start) => ({ files: versioned(held.filter((name) => name.startsWith(start))) }),
    };
    async function* walk() {
      const folder = { address: 'in', files: new Map() };
      for (const [index, name] of held.entries()) {
        folder.files.set(name, '1');
        if ((index + 1) % pageSize === 0) yield { ...folder, listedUpTo: name };
      }
      yield folder;
    }
    const found = [];
    for await (const { files, isOwn } of inParts(source, walk(), false)) {
      found.push(...findCaptures([...files.keys()]).captures.filter((capture) => isOwn(capture.files[0])));
    }
    const asText = (captures) => captures.map((capture) => JSON.stringify(capture)).sort();
    expect(asText(found)).toEqual(asText(findCaptures(held).captures));
  };
  await fc.assert(fc.asyncProperty(fc.subarray(names), fc.integer({ min: 1, max: 9 }), holds), { numRuns: 300 });
});

test('a capture is handed on as soon as no later name can belong to it', async () => {
  async function* walk() {
    yield { address: 'in', files: new Map([['a.png'], ['b.hdr']]), listedUpTo: 'b.hdr' };
  }
  const { value } = await inParts({ readFolder: async () => ({ files: new Map() }) }, walk(), false).next();
  expect([...value.files.keys()]).toEqual(['a.png']);
});

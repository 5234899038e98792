import fc from 'fast-check';
import { expect, test } from 'vitest';
import { captureFinder, findCaptures } from '../../src/imaging/naming.ts';

const list = (names: string) => names.split(' ');
const filesOf = (names: string, options = {}) =>
  findCaptures(list(names), options).captures.map(({ files }) => files.join(' '));
const kindsOf = (names: string, options = {}) =>
  Object.fromEntries(findCaptures(list(names), options).passedOver.map(({ name, kind }) => [name, kind]));

test.each([
  ['a.PNG a.tif b.Jpeg c.npy', ['a.PNG', 'a.tif', 'b.Jpeg', 'c.npy']],
  ['A.RAW A.HDR A.log', ['A.HDR A.RAW']],
  ['a.bil a.bil.hdr', ['a.bil.hdr a.bil']],
  ['raw_0 raw_0.hdr v1.2 v1.2.hdr', ['raw_0.hdr raw_0', 'v1.2.hdr v1.2']],
  ['a.hdr a.raw a.png', ['a.hdr a.raw', 'a.png']],
  ['a.hdr a.img a.img.hdr', ['a.img.hdr a.img']],
  ['a.hdr a.tif b.tif b.tif.hdr', ['a.tif', 'b.tif']],
  ['alone.hdr', ['alone.hdr']],
  ['labels.png preview.jpg', []],
  ['labels.png edges.png', ['labels.png', 'edges.png']],
  ['white_bread.png dark.png', ['white_bread.png', 'dark.png']],
])('takes each capture of %j once', (names, captures) => expect(filesOf(names)).toEqual(captures));

test('says why each other file is passed over', () => {
  const kinds = {
    '._a.png': 'hidden files',
    'Thumbs.db': 'hidden files',
    'a.tif.aux.xml': 'sidecars',
    'a.truth.png': 'true masks',
    'b.raw': 'data files without a header',
    'c.HEIC': 'images of unsupported formats',
    'WHITEREF_a.tif': 'references',
    'labels.tif': 'segline results',
    'result.json': 'segline results',
    'a.png.part': 'other files',
  };
  expect(kindsOf(`a.tif ${Object.keys(kinds).join(' ')}`)).toEqual(kinds);
});

test("gives a capture the references of its name, else the folder's, and never another's or another format's", () => {
  const pairs = ['a', 'b', 'WHITEREF_a', 'DARKREF_a', 'darkReference', 'c_white_ref'].flatMap((stem) => [
    `${stem}.hdr`,
    `${stem}.raw`,
  ]);
  expect(findCaptures([...pairs, 'a.png']).captures).toEqual([
    {
      files: list('a.hdr a.raw'),
      white: list('WHITEREF_a.hdr WHITEREF_a.raw'),
      dark: list('DARKREF_a.hdr DARKREF_a.raw'),
    },
    { files: list('b.hdr b.raw'), dark: list('darkReference.hdr darkReference.raw') },
    { files: ['a.png'] },
  ]);
});

test('stacks the images of the commonest format in natural order', () => {
  const names = 'b10.png B2.png b1.png colour.bmp notes.txt';
  expect(filesOf(names, { stack: true })).toEqual(['b1.png B2.png b10.png']);
  expect(kindsOf(names, { stack: true })['colour.bmp']).toBe("images unlike their stack's");
  expect(filesOf('notes.txt', { stack: true })).toEqual([]);
});

test('finds the capture of a named file, even of one that a walk passes over', () => {
  const find = captureFinder(list('a.hdr a.img a.raw DARKREF_a.hdr DARKREF_a.raw .b.png'));
  expect(find('a.hdr').files).toEqual(list('a.hdr a.img a.raw'));
  expect(find('a.raw')).toEqual({ files: list('a.hdr a.raw'), dark: list('DARKREF_a.hdr DARKREF_a.raw') });
  expect(find('DARKREF_a.raw')).toEqual({ files: list('DARKREF_a.hdr DARKREF_a.raw') });
  expect(find('.b.png')).toEqual({ files: ['.b.png'] });
});

test('accounts for every file exactly once', () => {
  const stems = fc.constantFrom('a', 'A', 'a.b', '.a', 'WHITEREF_a', 'darkReference', 'labels', 'preview');
  const endings = fc.constantFrom(
    '',
    '.hdr',
    '.HDR',
    '.raw',
    '.img',
    '.raw.hdr',
    '.hdr.hdr',
    '.png',
    '.jpg',
    '.png.hdr',
    '.xml',
  );
  const folders = fc.uniqueArray(
    fc.tuple(stems, endings).map((parts) => parts.join('')),
    { maxLength: 30, size: 'max' },
  );
  fc.assert(
    fc.property(folders, fc.boolean(), (names, stack) => {
      const { captures, passedOver } = findCaptures(names, { stack });
      const seen = [...captures.flatMap(({ files }) => files), ...passedOver.map(({ name }) => name)];
      expect(seen.sort()).toEqual(names.toSorted());
    }),
    { numRuns: 500 },
  );
});

test("a cube outranks its thumbnail as a folder's stack", () => {
  expect(findCaptures(['a.png', 'b.hdr', 'b.raw'], { stack: true }).captures).toEqual([{ files: ['b.hdr', 'b.raw'] }]);
});

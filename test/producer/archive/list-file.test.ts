import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readList } from '../../../src/producer/archive/list-file.ts';
import { folderWith, writeFiles } from '../../support/archive.ts';

const images = { 'a.png': '', 'lot 7/b, é.png': '', 'images/c.png': '' };

async function read(contents, { folder = folderWith(images), list = 'list.csv', cwd = '' } = {}) {
  writeFiles(folder, { [list]: contents });
  const rows = [];
  for await (const batch of readList(join(folder, list), join(folder, cwd))) rows.push(...batch);
  return rows.map(({ address, tags }) => [address.slice(folder.length + 1), tags]);
}

const clean = 'path,lot,note\na.png,007,\n"lot 7/b, é.png",8,"1,5; ""ripe"""\n';
const tagged = [
  ['a.png', { lot: '007' }],
  ['lot 7/b, é.png', { lot: '8', note: '1,5; "ripe"' }],
];

test.each(
  Object.entries({
    clean,
    'with a byte-order mark and CRLF': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    'with CR, and none at the end': clean.trim().replaceAll('\n', '\r'),
    'with semicolons': 'path;lot;note\na.png;007;\nlot 7/b, é.png;8;"1,5; ""ripe"""\n',
    'as Unicode text': Buffer.from(
      '\uFEFFpath\tlot\tnote\r\na.png\t007\r\nlot 7/b, é.png\t8\t"1,5; ""ripe"""',
      'utf16le',
    ),
    'with a title and empty rows': `sep=,\nLots of 01/02/2026,,\n,,\n${clean},,\n\n`,
    'with an empty first column': clean.replace(/^(?=.)/gm, ','),
    'with spaces': 'Path , lot, note\n a.png , 007,\n"lot 7/b, é.png", 8, "1,5; ""ripe"""\n',
    'with the paths last': 'lot,note,File name\n007,,a.png\n8,"1,5; ""ripe""","lot 7/b, é.png"\n',
    'with a heading of its own': clean.replace('path', 'Datei'),
    'from Windows': clean.replace('7/b', '7\\b'),
    'from a Mac': clean.normalize('NFD'),
    'with a total': `${clean}Total,15,\n`,
    'with a count under the paths, and a footer': `${clean}2 files,,\n\nPrinted on 01/02/2026,,\n`,
    'in a Markdown fence': `\`\`\`csv\n${clean}\`\`\`\n`,
    'with its header twice': `${clean}path,lot,note\n`,
  }),
)('a table reads the same %s', async (_, contents) => expect(await read(contents)).toEqual(tagged));

test.each([
  'lot 7/b, é.png\na.png',
  'path\n"lot 7/b, é.png"\r\n\r\na.png\r\n',
  '# chosen by hand\n./lot 7/b, é.png\n./a.png\n',
])('plain paths may hold commas: %j', async (contents) => {
  expect(await read(contents)).toEqual([
    ['lot 7/b, é.png', {}],
    ['a.png', {}],
  ]);
});

test('a first row is never taken for a header', async () => {
  expect(await read('gone.png,7\na.png,8')).toEqual([
    ['gone.png', { column2: '7' }],
    ['a.png', { column2: '8' }],
  ]);
  expect(await read('a.png,image\n')).toEqual([['a.png', { column2: 'image' }]]);
  expect(await read('images\nlot 7\n')).toEqual([
    ['images', {}],
    ['lot 7', {}],
  ]);
  expect(await read('images,lot\na.png,7\n')).toEqual([['a.png', { lot: '7' }]]);
});

test('a line that starts with a hash is a row where it names an input', async () => {
  expect(
    await read('# chosen in March, by hand\n# of crate,path\n# 1,a.png\n# so far, so good\n# 2,gone.png\n'),
  ).toEqual([
    ['a.png', { '# of crate': '# 1' }],
    ['gone.png', { '# of crate': '# 2' }],
  ]);
  expect(await read('# 1;a.png\n')).toEqual([['a.png', { column1: '# 1' }]]);
  expect(await read('# a.png\n# 1.png\n', { folder: folderWith({ ...images, '# 1.png': '' }) })).toEqual([
    ['# 1.png', {}],
  ]);
});

test('lines without a path are counted', async () => {
  const folder = folderWith({ ...images, 'list.csv': 'March\npath,weight\n,g\na.png,7\n' });
  const passedOver = [];
  for await (const _ of readList(join(folder, 'list.csv'), folder, (kind) => passedOver.push(kind)));
  expect(passedOver).toEqual(Array(2).fill('lines of the list without a path'));
});

test('a total is passed over with a note, while a missing file or folder is still an input', async () => {
  const folder = folderWith({ ...images, 'list.csv': 'path,weight\na.png,7\nTotal,7\n~~~\n' });
  const passedOver = [];
  for await (const _ of readList(join(folder, 'list.csv'), folder, (kind) => passedOver.push(kind)));
  expect(passedOver).toEqual(Array(2).fill('lines of the list that name no input, such as "Total", "~~~"'));
  const paths = async (contents) => (await read(contents)).map(([path]) => path);
  expect(await paths('a.png\nb.pgn\nlots/8\n')).toEqual(['a.png', 'b.pgn', 'lots/8']);
  expect(await paths('folder,kg\nlot 7,1\nlot 8,2\nGrand Total,3\n')).toEqual(['lot 7', 'lot 8']);
  expect(await paths('| path | lot |\n| --- | --: |\n| a.png | 7 |\n')).toEqual(['a.png']);
});

test('any tags come back as a spreadsheet wrote them', async () => {
  const folder = folderWith(images);
  const tag = fc
    .string({ unit: fc.constantFrom(...'ab ,;"\t\n|é'.split('')), minLength: 1 })
    .filter((text) => text === text.trim());
  const comesBack = async (tags, delimiter) => {
    const contents = stringify([['path', 'note'], ...tags.map((note) => ['a.png', note])], { delimiter });
    expect(await read(contents, { folder })).toEqual(tags.map((note) => ['a.png', { note }]));
  };
  await fc.assert(fc.asyncProperty(fc.array(tag, { minLength: 1 }), fc.constantFrom(',', ';', '\t'), comesBack));
});

test("relative paths start at the list's folder or the working folder, whichever has them", async () => {
  expect(await read('c.png', { list: 'images/list.txt' })).toEqual([['images/c.png', {}]]);
  expect(await read('a.png', { list: 'images/list.txt' })).toEqual([['a.png', {}]]);
  const folder = folderWith({ 'a.png': '', 'images/a.png': '' });
  await expect(read('a.png', { folder, list: 'images/list.txt' })).rejects.toThrow('could be');
});

test.each([
  [Buffer.from('a.png\né.png', 'latin1'), 'line 2, is not UTF-8 text, at "\uFFFD.png"'],
  ['path,lot\r\na.png,7\r\na.png,8\0\r\n', 'list.csv, line 3, holds a NUL character'],
  [Buffer.from('path\na.png', 'utf16le'), 'line 1, is not UTF-8 text'],
  ['', 'list.csv is empty'],
  ['\n# none yet\n', 'list.csv is empty'],
  ['path,lot\n', 'Add a row'],
  ['path,lot\na.png,"two\nlines"\na.png,"7', 'list.csv, line 4, in the row'],
  ['lot,weight\n7,12\n', 'holds no path of an image'],
  [`path,lot\na.png,"7\n${'a.png,8\n'.repeat(5000)}`, 'Is a quote left open?'],
])('a list that cannot be read says why (%#)', (contents, cause) => expect(read(contents)).rejects.toThrow(cause));

import { describe, expect, test } from 'vitest';
import { findExamples } from '../../src/examples/find.ts';
import { readMarks } from '../../src/examples/load.ts';
import { encodeMark } from '../../src/examples/marks/paint.ts';
import { orient } from '../../src/imaging/orient.ts';
import { UsageError } from '../../src/shared/contracts/errors.ts';
import { dataPath, hasData } from '../support/data.ts';
import { box, markOf, painted, photo, png, readAll, size } from './support.ts';

const disc = markOf((x, y) => Math.hypot(x - 14, y - 11) <= 7);
const [nothing, all] = [markOf(() => false), markOf(() => true)];
const inverse = (mark) => mark.map((isMarked) => 1 - isMarked);
const defectIn = async (mask, more = {}) =>
  (await readAll({ 'faulty/b.png': null, 'marks/defect/b.png': mask, ...more })).marks['faulty/b.png'].defect;
const wrongIn = (found, mark) => found.filter((isMarked, at) => isMarked !== mark[at]).length;

test.each([
  ['white on black', () => png(disc)],
  ['1 on 0', () => png(disc, [1])],
  ['black on white', () => png(disc, [0], [255])],
  ['red on white', () => png(disc, [255, 0, 0], [255, 255, 255])],
  ['a palette on brown', () => painted(disc, [250, 80, 50], [110, 70, 30]).png({ palette: true }).toBuffer()],
  ['black on a transparent layer', () => png(disc, [0, 0, 0, 255], [255, 255, 255, 0])],
  ['see-through red on a transparent layer', () => png(disc, [255, 0, 0, 60], [0, 0, 0, 0])],
  ['grey with alpha', () => png(disc, [0, 255], [0, 0])],
  ['16 bits', () => painted(disc).toColourspace('grey16').png().toBuffer()],
  ['a JPEG', () => painted(disc).jpeg({ quality: 60 }).toBuffer()],
  ['a JPEG, black on white', () => painted(disc, [0], [255]).jpeg({ quality: 60 }).toBuffer()],
  ['a TIFF', () => painted(disc).tiff({ compression: 'lzw' }).toBuffer()],
])('%s gives the plain mask', async (_, save) => {
  expect(await defectIn(save())).toEqual(disc);
});

test.each([
  ['a soft brush', () => painted(disc).blur(1).png().toBuffer()],
  ['a soft brush on a layer', () => painted(disc, [0, 0, 0, 255], [0, 0, 0, 0]).blur(1).png().toBuffer()],
  ['a JPEG in colour', () => painted(disc, [255, 0, 0], [0, 0, 0]).jpeg({ quality: 75 }).toBuffer()],
  ['lossy WebP', () => painted(disc).webp().toBuffer()],
])('%s is within a tenth of the plain mask', async (_, save) => {
  expect(wrongIn(await defectIn(save()), disc)).toBeLessThan(15);
});

test('each value of a label map counts', async () => {
  const labels = painted(box(2, 2, 5, 5), [1]).composite([{ input: await png(disc, [255, 255], [0, 0]) }]);
  expect(await defectIn(labels.png().toBuffer())).toEqual(box(2, 2, 5, 5).map((inBox, at) => inBox | disc[at]));
});

test('a blank mask is read as the others of its class are', async () => {
  const beside = (mask) => ({ 'faulty/c.png': null, 'marks/defect/c.png': mask });
  expect(await defectIn(png(all), beside(png(disc)))).toEqual(all);
  expect(await defectIn(png(all), beside(png(disc, [0], [255])))).toEqual(nothing);
  expect(await defectIn(painted(nothing).jpeg().toBuffer())).toEqual(nothing);
});

test('a defect over most of a picture is read as the others are, and alone is refused', async () => {
  const most = box(0, 0, 28, 31);
  const others = Object.fromEntries(
    ['c', 'd'].flatMap((name) => [
      [`faulty/${name}.png`, null],
      [`marks/defect/${name}.png`, png(disc)],
    ]),
  );
  expect(await defectIn(png(most), others)).toEqual(most);
  await expect(defectIn(png(most))).rejects.toThrow(/b.png could be painted in black or on black/);
  expect(await defectIn(encodeMark(inverse(disc), size))).toEqual(inverse(disc));
});

test.each([
  ['strokes in black on white', { fat: disc, meat: box(30, 5, 40, 9) }, [[0], [255]]],
  ['one class round another', { meat: inverse(disc), fat: disc }, []],
  ['the belt round the goods', { belt: inverse(box(10, 6, 30, 25)) }, []],
  ['a stroke of belt in black on white', { belt: box(10, 6, 30, 8) }, [[0], [255]]],
])('classes keep their pixels: %s', async (_, classes, colours) => {
  const masks = Object.entries(classes).map(([name, mark]) => [`marks/${name}/a.png`, png(mark, ...colours)]);
  expect((await readAll({ 'other/a.png': null, ...Object.fromEntries(masks) })).marks).toEqual({
    'other/a.png': classes,
  });
});

test.each([
  [() => painted(disc).resize(24, 16).png().toBuffer(), /b.png is for 24 × 16 pixels, but faulty\/b.png has 48 × 32/],
  [() => photo(disc).png().toBuffer(), /b.png has no plain background/],
  [async () => (await png(disc)).subarray(0, 60), /b.png ends before/],
])('a mask that cannot be used is wrong usage, and is named (%#)', async (save, message) => {
  const error = await defectIn(save()).catch((found) => found);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

describe.each([2, 3, 4, 5, 6, 7, 8])('on a picture of the orientation %i', (orientation) => {
  const read = async (shape, visible, maskOf) => {
    const stored = markOf((x, y) => x >= 3 && x < 12 && y >= 20 && y < 25, shape);
    const { data: shown, width, height } = orient({ ...shape, bands: 1, data: stored }, orientation);
    const picture = photo(visible ? stored : stored.map(() => 0), shape)
      .blur(visible ? false : 50)
      .withMetadata({ orientation })
      .jpeg();
    const mask = maskOf(
      { stored: painted(stored, [255], [0], shape), shown: painted(shown, [255], [0], { width, height }) },
      shown,
      { width, height },
    );
    const { marks } = await readAll({ 'faulty/b.jpg': picture.toBuffer(), 'marks/defect/b.png': mask });
    return wrongIn(marks['faulty/b.jpg'].defect, shown);
  };

  test.each([size, { width: 32, height: 32 }])(
    'a mask lands on its defect, painted as stored or as shown (%j)',
    async (shape) => {
      expect(await read(shape, true, ({ stored }) => stored.png().toBuffer())).toBe(0);
      expect(await read(shape, true, ({ shown }) => shown.png().toBuffer())).toBe(0);
    },
  );

  test('where nothing shows, a mask must say how it is turned', async () => {
    const square = { width: 32, height: 32 };
    await expect(read(square, false, ({ stored }) => stored.png().toBuffer())).rejects.toThrow(/fits it both/);
    expect(await read(square, false, ({ stored }) => stored.withMetadata({ orientation }).png().toBuffer())).toBe(0);
    expect(await read(square, false, (_, shown, shape) => encodeMark(shown, shape))).toBe(0);
  });
});

test.skipIf(!hasData).each(['brown', 'jpeg', 'json', 'black-brush', 'plural', 'suffix'])(
  'the form %s, as another program saved it, gives the plain mask',
  async (form) => {
    const marksIn = async (name) => {
      const { examples, warnings } = await findExamples(dataPath('unusual/marks', name));
      return [warnings, await Promise.all(examples.map((example) => readMarks(example, { width: 96, height: 96 })))];
    };
    expect(await marksIn(form)).toEqual(await marksIn('plain'));
  },
);

test('a large defect in black on white is read as the smaller ones are', async () => {
  const inked = (mark) => png(mark, [0], [255]);
  for (const large of [box(0, 0, 20, 31), box(0, 0, 28, 31)])
    expect(await defectIn(inked(large), { 'faulty/c.png': null, 'marks/defect/c.png': inked(disc) })).toEqual(large);
});

test('a mask over nothing that shows is turned as the others of its class are', async () => {
  const turned = (mark) => photo(mark).withMetadata({ orientation: 3 }).png().toBuffer();
  const others = { 'faulty/b.png': turned(nothing), 'faulty/c.png': turned(disc), 'marks/defect/c.png': png(disc) };
  expect(await defectIn(png(disc), others)).toEqual(disc.toReversed());
});

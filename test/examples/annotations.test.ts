import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blank, fillPolygon } from '../../src/examples/marks/shapes.ts';
import { UsageError } from '../../src/shared/contracts/errors.ts';
import { box, markOf, photo, png, readAll, size } from './support.ts';

const { width, height } = size;
const patch = box(12, 8, 23, 15);
const diamond = markOf((x, y) => Math.abs(x - 20) + Math.abs(y - 15) <= 6);
const diamondCorners = [
  [20, 9],
  [26, 15],
  [20, 21],
  [14, 15],
];
const pictures = { 'sound/b.png': null, 'faulty/b.png': null };

const labelMe = (...shapes) => ({ shapes, imagePath: '..\\photos\\b.png', imageWidth: width, imageHeight: height });
const rectangle = (label) => ({
  label,
  shape_type: 'rectangle',
  points: [
    [23.6, 15.2],
    [12.4, 8],
  ],
});
const coco = (entry, name = 'faulty/b.png') => ({
  images: [{ id: 7, file_name: name, width, height }],
  categories: [{ id: 1, name: 'defect' }],
  annotations: [{ image_id: 7, category_id: 1, ...entry }],
});
const yoloBox = `0 ${18 / width} ${12 / height} ${12 / width} ${8 / height}`;
const patchRuns = [12 * height + 8, ...Array(11).fill([8, 24]).flat(), 8, 16 + 24 * height];

test.each<[string, object, Uint8Array]>([
  ["LabelMe's polygon", { 'faulty/b.json': labelMe({ label: 'defect', points: diamondCorners }) }, diamond],
  ["LabelMe's rectangle", { 'marks/defect/b.json': labelMe(rectangle('anything')) }, patch],
  [
    "LabelMe's circle",
    {
      'faulty/b.json': labelMe({
        label: 'Defects',
        shape_type: 'circle',
        points: [
          [9, 9],
          [9, 13],
        ],
      }),
    },
    markOf((x, y) => Math.hypot(x - 9, y - 9) <= 4),
  ],
  [
    'JSON in UTF-16',
    { 'faulty/b.json': Buffer.from(`\uFEFF${JSON.stringify(labelMe(rectangle('defect')))}`, 'utf16le') },
    patch,
  ],
  [
    "COCO's polygon",
    { 'annotations/all.json': coco({ segmentation: [[12, 8, 24, 8, 24, 16, 12, 16]], bbox: [12, 8, 12, 8] }) },
    patch,
  ],
  [
    "COCO's polygon through pixels",
    { 'coco.json': coco({ segmentation: [diamondCorners.flat()], bbox: [14, 9, 13, 13] }) },
    diamond,
  ],
  ["COCO's box", { 'faulty/_annotations.coco.json': coco({ segmentation: [], bbox: [12, 8, 12, 8] }, 'b.png') }, patch],
  [
    "COCO's run lengths",
    { 'marks/all.json': coco({ segmentation: { counts: patchRuns } }, 'C:\\shots\\b.png') },
    patch,
  ],
  [
    "COCO's packed run lengths",
    { 'coco.json': coco({ segmentation: { counts: 'X<8h0000000000000000000000hg0' } }) },
    patch,
  ],
  ["YOLO's box", { 'faulty/b.txt': `${yoloBox}\r\n`, 'faulty/classes.txt': 'defect\r\n' }, patch],
  ["YOLO's box with a confidence", { 'labels/b.txt': `${yoloBox} 0.87`, 'data.yaml': 'names:\n  0: defect' }, patch],
  [
    "YOLO's polygon",
    {
      'marks/defect/b.txt': `3 ${diamondCorners.map(([x, y]) => `${(x / width).toFixed(6)} ${y / height}`).join(' ')}`,
    },
    diamond,
  ],
])('%s gives the plain mask', async (_, files, defect) => {
  expect(await readAll({ ...pictures, ...files })).toMatchObject({
    marks: { 'faulty/b.png': { defect } },
    warnings: '',
  });
});

test("LabelMe's mask shape is placed at its first point", async () => {
  const mask = (await png(new Uint8Array(96).fill(1), [1], [0], { width: 12, height: 8 })).toString('base64');
  const { marks } = await readAll({
    ...pictures,
    'faulty/b.json': labelMe({
      label: 'defect',
      shape_type: 'mask',
      points: [
        [12, 8],
        [23, 15],
      ],
      mask,
    }),
  });
  expect(marks).toEqual({ 'faulty/b.png': { defect: patch } });
});

test('a label that is only on faulty pictures marks defects, and any other a class', async () => {
  const stalk = { label: 'stalk', points: diamondCorners };
  const { marks, warnings } = await readAll({
    ...pictures,
    'faulty/b.json': labelMe(rectangle('scratch'), stalk),
    'sound/b.json': labelMe(stalk),
  });
  expect(marks).toEqual({ 'faulty/b.png': { defect: patch, stalk: diamond }, 'sound/b.png': { stalk: diamond } });
  expect(warnings).toMatch(/^The label "scratch" is only on faulty pictures/);
});

test('labels that differ only in case or spaces are one class', async () => {
  const { marks } = await readAll({
    ...pictures,
    'faulty/b.json': labelMe(rectangle('Fat ')),
    'sound/b.json': labelMe(rectangle('fat')),
  });
  expect(marks).toEqual({ 'faulty/b.png': { fat: patch }, 'sound/b.png': { fat: patch } });
});

test('a mask replaces an annotation of its class', async () => {
  const { marks } = await readAll({
    ...pictures,
    'faulty/b.json': labelMe(rectangle('defect')),
    'marks/defect/b.png': png(diamond),
  });
  expect(marks).toEqual({ 'faulty/b.png': { defect: diamond } });
});

test('shapes that were drawn on a picture as it is stored are turned with it', async () => {
  const picture = photo().withMetadata({ orientation: 6 }).jpeg().toBuffer();
  const { marks } = await readAll({ 'faulty/b.jpg': picture, 'faulty/b.json': labelMe(rectangle('defect')) });
  const turned = markOf((x, y) => patch[(height - 1 - x) * width + y], { width: height, height: width });
  expect(marks['faulty/b.jpg'].defect).toEqual(turned);
});

test("COCO's pictures that are elsewhere are named", async () => {
  const { warnings } = await readAll({ ...pictures, 'coco.json': coco({ bbox: [1, 1, 2, 2] }, 'c.png') });
  expect(warnings).toContain('c.png in coco.json');
});

test.each([
  [{ 'faulty/c.json': { shapes: [rectangle('defect')] } }, /c.json marks a picture named faulty\/c,/],
  [{ 'faulty/b.json': '{"shapes": [\n{"label"' }, /b.json, line 2/],
  [{ 'faulty/b.json': labelMe({ ...rectangle('a'), shape_type: 'cuboid' }) }, /its shapes\[0\].shape_type/],
  [{ 'faulty/b.json': { ...labelMe(rectangle('defect')), imageWidth: 1e9 } }, /b.json is for 1000000000 × 32 pixels/],
  [{ 'coco.json': coco({ segmentation: { counts: [3, 4] } }) }, /do not add up/],
  [{ 'coco.json': coco({ category_id: 2 }) }, /category 2, but does not list/],
  [{ 'sound/b.txt': yoloBox }, /has the class 0, but nothing names it/],
  [{ 'sound/b.txt': yoloBox, 'data.yaml': 'names:\n\t0: fat' }, /data.yaml: .* at line 2/],
  [{ 'labels/b.txt': '0 18 12 12 8' }, /b.txt, line 1: expected a class/],
  [{ 'faulty/b.txt': `${yoloBox}\n0 0,5 0,5 0,1 0,1` }, /b.txt, line 2/],
])('an annotation that is in doubt is refused (%#)', async (files, message) => {
  const error = await readAll({ ...pictures, ...files }).catch((found) => found);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test('a polygon covers the pixels whose centres it holds, wherever its corners lie', () => {
  const place = fc.integer({ min: -200, max: 700 }).map((tenths) => tenths / 10 + Math.SQRT2 / 100);
  const holds = (corners, x, y) =>
    corners.filter(([fromX, fromY], at) => {
      const [toX, toY] = corners[(at + 1) % corners.length];
      return fromY > y !== toY > y && fromX + ((y - fromY) * (toX - fromX)) / (toY - fromY) > x;
    }).length % 2;
  const covers = (corners) => {
    const drawing = blank(size);
    fillPolygon(drawing, corners);
    expect(drawing.data.join('')).toBe(markOf((x, y) => holds(corners, x + 0.5, y + 0.5)).join(''));
  };
  fc.assert(fc.property(fc.array(fc.tuple(place, place), { minLength: 3, maxLength: 8 }), covers), { numRuns: 50 });
});

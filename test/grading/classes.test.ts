import { expect, test } from 'vitest';
import { classModelSchema } from '../../src/grading/classes/model.ts';
import { classesIn, teachOn } from '../support/classes.ts';
import { bell, paint, randomFrom } from '../support/scenes.ts';

const [width, height, stripe] = [80, 40, 20];
const [red, green, yellow, blue] = [
  [180, 50, 40],
  [50, 160, 50],
  [115, 105, 45],
  [40, 60, 200],
];

/** Four upright stripes, each of one spectrum. */
function stripes(spectra, { seed = 1, light = 1, Type = Uint8ClampedArray } = {}) {
  const random = randomFrom(seed);
  const valueAt = (x, _y, band) => light * spectra[Math.floor(x / stripe)][band] + 3 * bell(random);
  return paint(width, height, spectra[0].length, valueAt, Type);
}

/** A stroke down the middle of some stripes. */
const strokeIn = (...numbers) =>
  paint(width, height, 1, (x) => numbers.some((number) => Math.abs(x - (number + 0.5) * stripe) < 2), Uint8Array).data;

/** The class that 95% of each stripe has. */
function classesByStripe(classes) {
  return [0, 1, 2, 3].map((number) => {
    const own = classes.filter((_, pixel) => Math.floor((pixel % width) / stripe) === number).sort();
    const middle = own[own.length >> 1];
    return own.filter((name) => name === middle).length > 0.95 * own.length ? middle : 'mixed';
  });
}

test.each(['inspection', 'perceptual', 'ward'])(
  'with %s, classes carry over to a dimmer frame, and what is like none is unknown',
  async (method) => {
    const model = await teachOn(
      stripes([red, green, red, green]),
      { red: strokeIn(0), green: strokeIn(1) },
      { method },
    );
    const found = await classesIn(stripes([green, blue, red, green], { seed: 2, light: 0.75 }), model);
    expect(classesByStripe(found)).toEqual(['green', 'unknown', 'red', 'green']);
  },
);

test.each([3, 40])('in %i bands, a class may have two looks with another class between them', async (bands) => {
  const spectra = [red, yellow, green, yellow].map((colour) =>
    Array.from({ length: bands }, (_, band) => colour[band % 3]),
  );
  const model = await teachOn(stripes(spectra), { blemish: strokeIn(0, 2), peel: strokeIn(1) });
  expect(classesByStripe(await classesIn(stripes(spectra, { seed: 2 }), model))).toEqual([
    'blemish',
    'peel',
    'blemish',
    'peel',
  ]);
});

test('grey levels are classes too, and one class alone is told from the unknown', async () => {
  const greys = stripes([[60], [100], [60], [250]]);
  const model = await teachOn(greys, { dark: strokeIn(0), light: strokeIn(1) });
  expect(classesByStripe(await classesIn(greys, model))).toEqual(['dark', 'light', 'dark', 'unknown']);
  const colours = stripes([red, green, red, blue]);
  const alone = await teachOn(colours, { red: strokeIn(0) });
  expect(classesByStripe(await classesIn(colours, alone))).toEqual(['red', 'unknown', 'red', 'unknown']);
});

test('pixels and bands without a reading spoil nothing', async () => {
  const image = stripes(
    [red, green, red, green].map((colour) => [...colour, Number.NaN]),
    { Type: Float32Array },
  );
  image.data.fill(Number.NaN, 0, 4 * width);
  const found = await classesIn(image, await teachOn(image, { red: strokeIn(0), green: strokeIn(1) }));
  expect(new Set(found.slice(0, width))).toEqual(new Set([undefined]));
  expect(classesByStripe(found.slice(width))).toEqual(['red', 'green', 'red', 'green']);
});

test('the same marks give the same model, which its schema holds to its sizes', async () => {
  const image = stripes([red, green, red, green]);
  const model = await teachOn(image, { red: strokeIn(0), green: strokeIn(1), defect: strokeIn(2) });
  const { classes } = model;
  expect(classes.classes).toEqual(['green', 'red']);
  expect(await teachOn(image, { green: strokeIn(1), red: strokeIn(0) })).toEqual(model);
  expect(classModelSchema.safeParse(JSON.parse(JSON.stringify(classes))).success).toBe(true);
  expect(classModelSchema.safeParse({ ...classes, withSurround: !classes.withSurround }).success).toBe(false);
  await expect(classesIn(stripes([[1], [2], [3], [4]]), model)).rejects.toThrow(/3 bands/);
});

test('marks of defects alone give no classes, and marks that teach nothing are refused', async () => {
  const image = stripes([red, green, red, green]);
  await expect(teachOn(image, { defect: strokeIn(0) })).rejects.toThrow(/nothing to learn/);
  await expect(teachOn(image, { red: strokeIn(0), green: strokeIn() })).rejects.toThrow(/"green" has 0 marked pixels/);
  await expect(teachOn(image, { unknown: strokeIn(0) })).rejects.toThrow(/another name/);
});

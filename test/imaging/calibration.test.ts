import { describe, expect, test } from 'vitest';
import { calibrate, segment } from '../../src/index.ts';
import { bell, grid, paint, randomFrom } from '../support/scenes.ts';
import { ramp } from './writers.ts';

const [width, height, bands] = [48, 32, 4];
const truthAt = (x, _y, band) => (x < 24 ? 0.2 + 0.1 * band : 0.8 - 0.1 * band);
const darkAt = (x, band) => 100 + ((7 * x + band) % 13);
const lightAt = (x, y, band) => (1500 + 500 * band) * (1 + 0.15 * Math.sin(5 * x)) * (1 - y / 100);

/** What a camera with an uneven lamp and sensor gives for a scene. A line camera's light is the same in every line. */
function shoot(
  reflectanceAt,
  { lines = height, line = false, fault = (_x, _y, _band): number | undefined => undefined } = {},
) {
  const random = randomFrom(lines);
  const countAt = (x, y, band) =>
    darkAt(x, band) + reflectanceAt(x, y, band) * lightAt(x, line ? 0 : y, band) + 2 * bell(random);
  return paint(width, lines, bands, (x, y, band) => fault(x, y, band) ?? Math.round(countAt(x, y, band)), Uint16Array);
}

function worstError({ data }) {
  const truth = paint(width, height, bands, truthAt, Float32Array).data;
  return Math.max(...truth.map((value, at) => Math.abs(value - data[at])));
}

describe('references', () => {
  test.each([
    ['full frames', false, height, height],
    ["a line camera's few lines", true, 5, 1],
    ['a full white and a line of dark', false, height, 3],
  ])('give reflectance from %s', (_, line, whiteLines, darkLines) => {
    const references = {
      white: shoot(() => 1, { line, lines: whiteLines }),
      dark: shoot(() => 0, { lines: darkLines }),
    };
    const image = calibrate(shoot(truthAt, { line }), references);
    expect(image).toMatchObject({ width, height, bands, fullScale: 1 });
    expect(worstError(image)).toBeLessThan(0.01);
  });

  const faults = {
    'a dead column': (x, _y, band) => (x === 9 ? darkAt(x, band) : undefined),
    'dead columns at the edges': (x) => (x < 2 || x === width - 1 ? 0 : undefined),
    'one weak band of a column': (x, _y, band) => (x === 30 && band === 2 ? 300 : undefined),
    'a hot column': (x) => (x === 12 ? 65_535 : undefined),
    'six dead columns': (x) => (x >= 30 && x < 36 ? 0 : undefined),
  };
  test.each(Object.entries(faults))(
    'leave no trace of %s, in the white alone or in the frame too',
    async (_, fault) => {
      const references = { white: shoot(() => 1, { line: true, lines: 4, fault }), dark: shoot(() => 0, { lines: 4 }) };
      for (const frame of [shoot(truthAt, { line: true }), shoot(truthAt, { line: true, fault })]) {
        const image = calibrate(frame, references);
        expect(worstError(image)).toBeLessThan(0.01);
        expect((await segment(image, { method: 'perceptual' })).regionCount).toBe(2);
      }
    },
  );

  test('fill a dead row from the next, and make invalid what the light does not reach', () => {
    const dark = shoot(() => 0);
    const row = calibrate(shoot(truthAt), {
      dark,
      white: shoot(() => 1, { fault: (_x, y) => (y === 7 ? 0 : undefined) }),
    });
    expect([worstError(row) < 0.01, row.valid]).toEqual([true, undefined]);
    const { valid, data } = calibrate(shoot(truthAt), { dark, white: shoot((x) => (x < 12 ? 0 : 1)) });
    expect([...valid.subarray(0, 6)]).toEqual([0, 0, 0, 0, 1, 1]);
    expect((data as Float32Array).every(Number.isFinite)).toBe(true);
  });

  test('work alone: white divides, and dark is subtracted from counts that stay counts', () => {
    const frame = { ...grid([[10, 50]]), fullScale: 100 };
    expect(calibrate(frame, { white: grid([[80, 100]]) })).toMatchObject({
      data: Float32Array.of(0.125, 0.5),
      fullScale: 1,
    });
    expect(
      calibrate(frame, {
        dark: grid([
          [12, 4],
          [12, 6],
        ]),
      }),
    ).toMatchObject({ data: Uint8Array.of(0, 45), fullScale: 100 });
  });

  test('judge nodata on the samples as stored', () => {
    const image = calibrate({ ...grid([[7, 50]]), nodata: 7 }, { white: grid([[100, 100]]) });
    expect(image).toMatchObject({ valid: Uint8Array.of(0, 1), nodata: undefined });
  });

  test('give the same reflectance within a crop and a choice of bands, whatever came before', () => {
    const [frame, references] = [shoot(truthAt), { white: shoot(() => 1), dark: shoot(() => 0, { lines: 2 }) }];
    const selection = { bands: '4,2', crop: { x: 5, y: 3, width: 30, height: 20 } };
    const whole = calibrate(frame, references);
    expect(calibrate(frame, { ...references, ...selection })).toEqual(calibrate(whole, selection));
    expect(calibrate(frame, { white: references.white }).data).not.toEqual(whole.data);
  });

  test('are refused where they do not fit, or are swapped', () => {
    const frame = shoot(truthAt);
    expect(() => calibrate(frame, { white: ramp(47, 1, 4, Uint16Array) })).toThrow(/white reference is 47 × 1 × 4/);
    expect(() => calibrate(frame, { dark: ramp(48, 1, 4) })).toThrow(
      /\(uint8\), but the image is 48 × 32 × 4 \(uint16\)/,
    );
    expect(() => calibrate(frame, { white: shoot(() => 0), dark: shoot(() => 1) })).toThrow(/swapped/);
  });
});

describe('bands and crop', () => {
  const cube = { ...ramp(1, 1, 6), wavelengths: [400, 450, 500.5, 550, 600, 650], badBands: [3] };

  test.each([
    [undefined, [1, 2, 3, 5, 6]],
    ['2-5', [2, 3, 5]],
    ['6, 1-2,2', [6, 1, 2]],
    ['450-600nm', [2, 3, 5]],
    ['450 nm - 500.5 NM,660nm,1', [2, 3, 6, 1]],
  ])('take %j as the bands %j', (written, numbers) => {
    expect(calibrate(cube, { bands: written })).toMatchObject({
      data: Uint8Array.from(numbers),
      sourceBands: numbers,
      wavelengths: numbers.map((number) => cube.wavelengths[number - 1]),
    });
  });

  test.each([
    ['0', /from 1/],
    ['3-2', /from 1/],
    ['450-600', /has 6. Wavelengths end in nm/],
    ['700-900nm', /run from 400 to 650 nm/],
    ['900nm', /none there/],
    ['4', /bad band list/],
  ])('refuse the bands %j', (written, cause) => expect(() => calibrate(cube, { bands: written })).toThrow(cause));

  test('crop the samples, the valid pixels and the place on the Earth', () => {
    const georeferencing = { ModelTiepoint: [0, 0, 0, 50, 90, 0], ModelTransformation: [2, 1, 0, 50, 1, -2, 0, 90] };
    const image = { ...ramp(3, 3, 1), valid: Uint8Array.of(1, 1, 1, 1, 1, 1, 1, 0, 1), georeferencing };
    expect(calibrate(image, { crop: { x: 1, y: 2, width: 2, height: 1 } })).toMatchObject({
      data: Uint8Array.of(8, 9),
      valid: Uint8Array.of(0, 1),
      georeferencing: { ModelTiepoint: [-1, -2, 0, 50, 90, 0], ModelTransformation: [2, 1, 0, 54, 1, -2, 0, 87] },
    });
    expect(() => calibrate(image, { crop: { x: 2, y: 0, width: 2, height: 1 } })).toThrow(
      /not within the image's 3 × 3/,
    );
  });

  test('copy nothing where there is nothing to do', () => {
    const image = ramp(3, 3, 3);
    expect(calibrate(image).data).toBe(image.data);
  });
});

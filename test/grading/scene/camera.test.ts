import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { learnScene } from '../../../src/grading/scene/learn.ts';
import { readScene } from '../../../src/grading/scene/read.ts';
import { simulateExample } from '../../../src/simulator/examples.ts';
import { bell, randomFrom, smoothCube } from '../../support/scenes.ts';
import { apart, belts, exampleOf, examplesOf, height, lines, picture, times, width } from './support.ts';

const line = { ...lines['fruit on a ribbed belt'], belt: belts.ribbed([110, 130, 170]), flicker: 0.02 };
const { image } = picture(line, apart(70), 70);
const changed = (change, { data, ...shape } = image) => ({
  ...shape,
  data: new Uint8ClampedArray(data).map((value, at) => change(value, at % shape.bands, at)),
});

async function asJpeg({ data, width, height }, quality) {
  const bytes = await sharp(data, { raw: { width, height, channels: 3 } })
    .jpeg({ quality })
    .toBuffer();
  return { width, height, bands: 3, data: await sharp(bytes).raw().toBuffer() };
}

/** The mean of each channel over the first object. */
function lookOf({ cells, objects }) {
  const own = (channel) => channel.filter((_, at) => objects.numbers[at] === 1);
  return cells.channels.map(own).map((values) => values.reduce((sum, value) => sum + value) / values.length);
}

describe.each([
  ['with a belt', examplesOf(line)],
  ['with none', examplesOf(line).filter(({ kind }) => kind === 'sound')],
])('%s', async (_, examples) => {
  const { model } = await learnScene(examples);
  const random = randomFrom(1);

  test('a picture like the examples is fit, with ratios near 1', () => {
    const { fit, cause, ...ratios } = readScene(image, model).camera;
    expect([fit, cause, Object.keys(ratios).length]).toEqual([true, undefined, 5]);
    for (const ratio of Object.values(ratios)) expect(Math.abs(ratio - 1)).toBeLessThan(0.25);
  });

  test.each([
    ['covered', () => 0, 'lens', /covered/],
    ['blinded', () => 255, 'lens', /blinds/],
    ['fogged', (value) => 0.3 * value + 150, 'lens', /fog/],
    ['grey', (_value, band, at) => image.data[at - band + 1], 'camera', /grey/],
    ['noisy', (value) => value + 10 * bell(random), 'camera', /noisier/],
    ['dim', (value) => 0.35 * value, 'lamps', /darker/],
    ['red', (value, band) => value * [1.3, 1, 0.7][band], 'lamps', /colour/],
  ])('a %s picture is not fit, and has no objects', (_name, change, check, cause) => {
    const { camera, objects } = readScene(changed(change), model);
    expect(camera).toMatchObject({ fit: false, check, cause: expect.stringMatching(cause) });
    expect(objects.list).toEqual([]);
  });

  test('strong compression is named', async () => {
    const { camera, doubt } = readScene(await asJpeg(image, 20), model);
    expect(camera.cause ?? doubt).toMatch(/compressed/);
  });

  test('warmer and dimmer lamps show in the ratios, and not in the cells', () => {
    const [before, after] = [image, changed((value, band) => value * [0.95, 0.9, 0.85][band])].map((each) =>
      readScene(each, model),
    );
    expect(after.camera.brightness / before.camera.brightness).toBeCloseTo(0.9, 1);
    expect(after.camera.colourBalance / before.camera.colourBalance).toBeCloseTo(1.11, 1);
    for (const [channel, value] of lookOf(after).entries())
      expect(Math.abs(value - lookOf(before)[channel])).toBeLessThan(0.02);
  });

  test('dark fruit leaves the light as it is, and stays dark', () => {
    const dark = picture(
      line,
      apart(70).map((item) => ({ ...item, colour: [60, 35, 10] })),
      70,
    ).image;
    const [before, after] = [readScene(image, model), readScene(dark, model)];
    expect(after.camera.fit).toBe(true);
    expect(Math.abs(after.camera.brightness / before.camera.brightness - 1)).toBeLessThan(0.04);
    expect(lookOf(after)[0]).toBeLessThan(lookOf(before)[0] - 0.05);
  });
});

test('a belt that was never taught is named', async () => {
  const { model } = await learnScene(examplesOf(line));
  const { camera } = readScene(picture({ ...line, belt: belts.ribbed([60, 150, 70]) }, [], 1).image, model);
  expect(camera).toMatchObject({ fit: false, cause: expect.stringMatching(/belt/) });
});

test('the light of a cube is measured and corrected too', async () => {
  const cubeOf = (items, seed) => smoothCube(picture(line, items, seed).image, 9, { seed });
  const { model } = await learnScene(
    times(8, (index) => exampleOf(index < 6 ? 'sound' : 'empty', cubeOf(index < 6 ? apart(index) : [], index), index)),
  );
  const cube = cubeOf(apart(70), 70);
  const [before, after] = [cube, { ...cube, data: cube.data.map((value) => 0.85 * value) }].map((each) =>
    readScene(each, model),
  );
  expect(after.objects.list).toHaveLength(2);
  expect(after.camera.brightness / before.camera.brightness).toBeCloseTo(0.85, 1);
  expect(Math.abs(lookOf(after)[0] - lookOf(before)[0])).toBeLessThan(0.02);
});

test('a frame without the mask of the examples is refused', async () => {
  const mask = new Uint8Array(width * height).fill(1, 20 * width);
  const { model } = await learnScene(examplesOf(line), { mask });
  expect(readScene({ ...image, valid: mask }, model).objects.list).toHaveLength(2);
  expect(() => readScene(image, model)).toThrow(/mask left out 10%.*same --mask/);
});

describe('a model of noisy pictures that were never compressed', async () => {
  const simulated = (kind, index) => simulateExample(kind, { width: 320, height: 320, index }).image;
  const { model } = await learnScene([
    ...times(8, (index) => exampleOf('sound', simulated('sound', index), index)),
    ...times(4, (index) => exampleOf('empty', simulated('empty', 100 + index), index)),
  ]);
  const frames = times(6, (index) => simulated('sound', 200 + index));

  test('has no doubt about such pictures', () => {
    expect(frames.map((frame) => readScene(frame, model).doubt)).toEqual(Array(6).fill(undefined));
  });

  test.each([95, 80, 60, 40])('names the JPEG quality when it is %d', async (quality) => {
    for (const frame of frames) {
      const { camera, doubt } = readScene(await asJpeg(frame, quality), model);
      expect(camera.cause ?? doubt).toMatch(/JPEG quality/);
    }
  });
});

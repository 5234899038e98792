// What a caller in plain JavaScript may get wrong is refused with a code and its cause.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { calibrate, drawPreview, inspect, readFrame, readImage, segment, teach } from '../../src/index.ts';
import { folderWith, writeFiles } from '../support/archive.ts';

const image = { width: 8, height: 8, bands: 3, data: new Uint8Array(8 * 8 * 3).fill(90) };
const refusal = (name, code, message) => ({ name, code, message: expect.stringContaining(message) });

function greyFile() {
  const folder = folderWith();
  writeFiles(folder, { 'a.pgm': 'P2 2 2 255 1 2 3 4\n' });
  return join(folder, 'a.pgm');
}

const takers = {
  inspect: (given) => inspect(given, {}),
  "inspect's white": (given) => inspect(image, {}, { white: given }),
  teach: (given) => teach({ sound: [given] }),
  'a marked example': (given) => teach({ sound: [{ image: given }] }),
  "teach's dark": (given) => teach({ sound: [image] }, { dark: given }),
  calibrate: async (given) => calibrate(given),
  "calibrate's white": async (given) => calibrate(image, { white: given }),
  drawPreview: async (given) => drawPreview(given, await segment(image)),
};

test.for(Object.keys(takers))('%s refuses what is no image', async (taker) => {
  for (const [given, message] of [
    [{ ...image, data: new Uint8Array(8 * 8 * 4) }, 'holds 256 samples, but 8 × 8 × 3 is 192'],
    ['orange.png', 'Read the file with readImage'],
    [Promise.resolve(image), 'Await it'],
    [image.data, 'bytes alone'],
    [null, 'is null'],
  ])
    await expect(takers[taker](given)).rejects.toMatchObject(refusal('SegmentationError', 'invalid', message));
});

test.for([
  [{ whte: image }, 'whte'],
  [{ method: 'ward' }, 'method'],
  [{ bin: 0 }, 'bin: Too small'],
  [{ crop: { x: 0 } }, 'crop: expected x,y,width,height'],
])('readFrame and calibrate refuse %j by name', async ([options, message]) => {
  const expected = refusal('ImageError', 'mismatch', message);
  await expect(readFrame(greyFile(), options)).rejects.toMatchObject(expected);
  expect(() => calibrate(image, options)).toThrow(expect.objectContaining(expected));
});

test('a path, a model or a result of the wrong kind is named', async () => {
  await expect(readImage(pathToFileURL(greyFile()))).rejects.toMatchObject(refusal('ImageError', 'unreadable', 'URL'));
  await expect(inspect(image, 'lemons.json')).rejects.toMatchObject(refusal('GradingError', 'model', 'JSON.parse'));
  await expect(drawPreview(image, segment(image))).rejects.toThrow('awaited result');
});

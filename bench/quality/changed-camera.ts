// What goes wrong with a camera, as changes to a picture of 8 bits. By line, and then by name.
import sharp from 'sharp';
import { bell, randomFrom } from '../../test/support/scenes.ts';

const each = (change) => (image) => ({
  ...image,
  data: new Uint8Array(
    Uint8ClampedArray.from(image.data, (value, at) => change(value, at % image.bands, at, image.data)).buffer,
  ),
});

async function throughSharp({ data, width, height, bands }, change) {
  const encoded = await change(sharp(data, { raw: { width, height, channels: bands } })).toBuffer();
  const decoded = await sharp(encoded).raw().toBuffer({ resolveWithObject: true });
  return { width: decoded.info.width, height: decoded.info.height, bands, data: new Uint8Array(decoded.data) };
}

const random = randomFrom(1);

export const changedCamera = {
  lemons: {
    unchanged: (image) => image,
    'lamps 10% warmer': each((value, band) => value * [1.1, 1, 0.9][band]),
    'noise of σ 10': each((value) => value + 10 * bell(random)),
    'JPEG at quality 40': (image) => throughSharp(image, (picture) => picture.jpeg({ quality: 40 })),
    '70% fog': each((value) => 0.3 * value + 0.7 * 200),
    'switched to grey': each((_, band, at, data) => data[at - band + 1]),
    'a covered lens': each(() => 4 + 2 * bell(random)),
    'a third of the size': (image) => throughSharp(image, (picture) => picture.resize(image.width / 3).png()),
  },
  'paper-bdp01': { unchanged: (image) => image, '10% brighter': each((value) => 1.1 * value) },
};

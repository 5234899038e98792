// Images of any size and band count, from real ones. Without the data, a benchmark that imports this ends here.
import { readImage } from 'segline';
import { dataPath, hasData } from '../../test/support/data.ts';
import { paint } from '../../test/support/scenes.ts';

if (!hasData) process.exit();

export const real = (path) => readImage(dataPath(path));

/** Crops an image, or extends it by mirroring, so that its detail keeps its size in pixels. */
export function sized({ width, height, bands, data }, newWidth, newHeight = newWidth) {
  const mirrored = (at, size) => (Math.floor(at / size) % 2 ? size - 1 - (at % size) : at % size);
  const [left, top] = [Math.max(width - newWidth, 0) >> 1, Math.max(height - newHeight, 0) >> 1];
  const valueAt = (x, y, band) => data[(mirrored(top + y, height) * width + mirrored(left + x, width)) * bands + band];
  return paint(newWidth, newHeight, bands, valueAt, data.constructor);
}

/** The 31 bands of the stuffed toys, interpolated to any number. */
export async function toys(bands) {
  const name = (band) => `spectral/stuffed-toys/stuffed_toys_ms_${String(band + 1).padStart(2, '0')}.png`;
  const planes = await Promise.all(Array.from({ length: 31 }, async (_, band) => (await real(name(band))).data));
  const valueAt = (x, y, band) => {
    const at = bands === 1 ? 15 : (30 * band) / (bands - 1);
    const below = Math.min(Math.floor(at), 29);
    return planes[below][512 * y + x] * (below + 1 - at) + planes[below + 1][512 * y + x] * (at - below);
  };
  return paint(512, 512, bands, valueAt, Uint16Array);
}

export const peppers = () => real('classic/peppers_4.2.07.png');
const cube = (name) => real(`spectral/${name.replace('_', '-')}/${name}.hdr`);

/** No code was profiled on those whose name ends in a star. */
export const images = {
  'peppers, cropped': async () => sized(await peppers(), 128),
  'beans, cropped': async () => sized(await real('classic/beans_4.1.08.png'), 128),
  tree: () => real('classic/tree_4.1.06.png'),
  'an apple *': () => real('fruit/apples-kiwis/apple_russet_04_rgb.png'),
  'a photograph': () => real('bsds500/val/101085.jpg'),
  'another photograph *': () => real('bsds500/val/147091.jpg'),
  peppers,
  'a lemon on black': () => real('fruit/lemons-black/gangrene.png'),
  'peppers, mirrored': async () => sized(await peppers(), 2048),
  'a tile': () => real('tiles/crack_exp3_num_3223.jpg'),
  'another tile, mirrored *': async () => sized(await real('tiles/blowhole_exp1_num_108889.jpg'), 512),
  'salami, day 20': () => real('spectral/salami/salami_day20.hdr'),
  'salami, day 1, cropped': async () => sized(await real('spectral/salami/salami_day01.hdr'), 256),
  'salami, day 1, mirrored *': async () => sized(await real('spectral/salami/salami_day01.hdr'), 2048),
  'toys, cropped, 66 bands': async () => sized(await toys(66), 256),
  'toys, 66 bands': () => toys(66),
  'toys, 224 bands': () => toys(224),
  'a corn kernel': () => real('spectral/corn-kernel/corn-kernel-hyperspectral.hdr'),
  Salinas: () => cube('salinas_a'),
  'Indian Pines': () => cube('indian_pines'),
  'Salinas, mirrored': async () => sized(await cube('salinas_a'), 256),
  'Samson, mirrored': async () => sized(await cube('samson'), 256),
};

export const sizeOf = ({ width, height, bands }) => `${width} × ${height} × ${bands}`;

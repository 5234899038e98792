// How near the level that `segment` picks comes to the best of all levels, each scored on every pixel.
import { buildHierarchy } from 'segline';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { dataPath } from '../test/support/data.ts';
import { paint, randomFrom } from '../test/support/scenes.ts';
import { images } from './support/images.ts';
import { printTable } from './support/report.ts';

/** `ward` has a level for every pixel, so past this many regions only every 2% is scored. */
const allLevelsUpTo = 800;

async function photograph(path, longSide) {
  const { data, info } = await sharp(path)
    .resize(longSide, longSide, { fit: 'inside' })
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, bands: info.channels, data };
}

/** Pieces of real cubes, at up to four times their contrast. */
async function piecesOfCubes(side) {
  const random = randomFrom(1);
  const pieces = [];
  for (const name of ['salami, day 20', 'toys, 66 bands', 'Salinas', 'Indian Pines', 'Samson, mirrored']) {
    const { width, height, bands, data } = await images[name]();
    const largest = data.reduce((a, b) => Math.max(a, b));
    for (let piece = 0; piece < 20; piece++) {
      const step = 1 + Math.floor(random() * Math.floor(height / side));
      const [left, top] = [width, height].map((size) => Math.floor(random() * (size - side * step)));
      const valueAt = (x, y, band) => data[((top + y * step) * width + left + x * step) * bands + band];
      pieces.push({ ...paint(side, side, bands, valueAt, data.constructor), fullScale: largest / (1 + 3 * random()) });
    }
  }
  return pieces;
}

async function shortfall(image, method) {
  const tree = await buildHierarchy(image, { method });
  let best = 0;
  for (let regions = 1; regions <= tree.startCount; ) {
    best = Math.max(best, (await tree.cut({ regions })).S);
    regions += method === 'ward' && regions > allLevelsUpTo ? Math.ceil(regions / 50) : 1;
  }
  return 1 - (await tree.cut()).S / best;
}

const paths = globSync('*.jpg', { cwd: dataPath('bsds500/val'), absolute: true });
const photographs = (longSide) => Promise.all(paths.map((path) => photograph(path, longSide)));
const rows = [];
for (const [method, kind, set] of [
  ['perceptual', 'bsds500/val at 240 pixels', await photographs(240)],
  ['ward', 'bsds500/val at 96 pixels', await photographs(96)],
  ['perceptual', 'pieces of cubes, 80 × 80', await piecesOfCubes(80)],
  ['ward', 'pieces of cubes, 48 × 48', await piecesOfCubes(48)],
]) {
  const shortfalls = [];
  for (const image of set) shortfalls.push(await shortfall(image, method));
  const within = (share) => shortfalls.filter((each) => each <= share).length;
  const counts = { count: set.length, 'within 1%': within(0.01), 'within 3%': within(0.03) };
  rows.push({ method, images: kind, ...counts, 'worst, %': 100 * Math.max(...shortfalls) });
}
printTable('S of the chosen level against the best (target: 95 within 1%, all within 3%)', rows);

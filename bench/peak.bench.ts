// How near the level that `segment` picks comes to the best of all levels, each scored on every pixel.
import { buildHierarchy } from 'segline';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { dataPath } from '../test/support/data.ts';
import { printTable } from './support/report.ts';
import './support/segmenting.ts';

/** `ward` has a level for every pixel, so past this many regions only every 2% is scored. */
const allLevelsUpTo = 800;

async function shortfall(path, longSide, method) {
  const { data, info } = await sharp(path)
    .resize(longSide, longSide, { fit: 'inside' })
    .raw()
    .toBuffer({ resolveWithObject: true });
  const tree = await buildHierarchy({ width: info.width, height: info.height, bands: info.channels, data }, { method });
  let best = 0;
  for (let regions = 1; regions <= tree.startCount; ) {
    best = Math.max(best, (await tree.cut({ regions })).S);
    regions += method === 'ward' && regions > allLevelsUpTo ? Math.ceil(regions / 50) : 1;
  }
  return 1 - (await tree.cut()).S / best;
}

const paths = globSync('*.jpg', { cwd: dataPath('bsds500/val'), absolute: true });
const rows = [];
for (const [method, longSide] of [
  ['perceptual', 240],
  ['ward', 96],
]) {
  const shortfalls = [];
  for (const path of paths) shortfalls.push(await shortfall(path, longSide, method));
  const within = (share) => shortfalls.filter((each) => each <= share).length;
  const counts = { images: paths.length, 'within 1%': within(0.01), 'within 3%': within(0.03) };
  rows.push({ method, 'long side': longSide, ...counts, 'worst, %': 100 * Math.max(...shortfalls) });
}
printTable('S of the chosen level against the best, on bsds500/val (target: 95 within 1%, all within 3%)', rows);

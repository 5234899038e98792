// How well the default method segments, beside OpenCV. Its constants were chosen on bsds500/train, on every other tile
// and on the fruit; `QUALITY=tuning` reports on those photographs and tiles in place of the rest.
// Last, how well taught models judge, which `lines` reports alone.
import { hasData } from '../test/support/data.ts';
import { reportLines } from './quality/lines.ts';
import { find, fruit, meanOf, photographs, tiles } from './quality/real.ts';
import { byOpenCv, bySegline } from './quality/segmenters.ts';
import {
  acrossDepths,
  acrossNoise,
  acrossSizes,
  noiseDiscarded,
  oranges,
  orangesAcrossDepths,
} from './quality/simulated.ts';
import { median, printTable } from './support/report.ts';

if (!hasData) process.exit();

const isTuning = process.env.QUALITY === 'tuning';
const tilePaths = find('tiles/*.jpg').filter((_, index) => index % 2 === (isTuning ? 0 : 1));
const photographPaths = find(`bsds500/${isTuning ? 'train' : 'val'}/*.jpg`);
const fruitPaths = find('fruit/*/*');
const smallFruitPaths = fruitPaths.filter((path) => !/lemons-black|empty/.test(path));

const percent = (share) => `${(100 * share).toFixed(0)}%`;
const row = (measure, target, inspection, OpenCV = '') => ({ measure, target, inspection, OpenCV });
/** Rows from lines of [measure, target, key, format]. */
const rowsOf = (ours, peers, lines) =>
  lines.map(([measure, target, key, show = (value) => value]) =>
    row(measure, target, show(ours[key]), peers && show(peers[key])),
  );

const onTiles = await tiles(bySegline(), tilePaths);
printTable(`${tilePaths.length} tiles`, [
  ...rowsOf(onTiles, await tiles(byOpenCv(0.8, 100, 50), tilePaths), [
    ['defects isolated', '78%', 'isolated', percent],
    ['at a median of regions', 'at most 25', 'regions'],
    ['blowholes and cracks isolated', '90%', 'smallIsolated', percent],
  ]),
  ...rowsOf(onTiles, undefined, [
    ['blowholes and cracks marked', '75%', 'smallMarked', percent],
    ['all defects marked', '', 'marked', percent],
    ['sound tiles with a salient region', 'at most 30%', 'falseAlarms', percent],
    ['discarded', 'under 5%', 'discarded', percent],
  ]),
]);

const bySensitivity = [];
for (const sensitivity of [0.5, 0.75, 1, 1.5, 2]) {
  const { smallMarked, falseAlarms } = await tiles(bySegline({ sensitivity }), tilePaths);
  bySensitivity.push({
    sensitivity,
    'blowholes and cracks marked': percent(smallMarked),
    'sound tiles marked': percent(falseAlarms),
  });
}
printTable('The same tiles by sensitivity', bySensitivity);

const onFruit = await fruit(bySegline(), fruitPaths);
printTable(`${fruitPaths.length} pictures of fruit`, [
  ...rowsOf(onFruit, await fruit(byOpenCv(0.8, 300, 50), fruitPaths), [
    ['kiwis and sound lemons: least share in one region', '85%', 'leastShare', percent],
    ['those with 85% or more', 'all', 'whole', percent],
  ]),
  ...rowsOf(onFruit, undefined, [
    ['sound lemons with a salient region on the fruit', '', 'alarmsOnFruit', percent],
    ['or anywhere in the frame', '', 'alarmsAnywhere', percent],
    ['discarded', '0', 'discarded'],
  ]),
]);

printTable(
  `${photographPaths.length} photographs`,
  rowsOf(
    await photographs(bySegline(), photographPaths),
    await photographs(byOpenCv(0.8, 500, 1000), photographPaths),
    [
      ['covering', '0.58', 'covering'],
      ['PRI', '0.79', 'rand'],
      ['VOI', 'at most 1.80', 'variation'],
    ],
  ),
);

printTable('Simulated frames, 256 × 256', [
  ...rowsOf(await oranges(), undefined, [
    ['a patch 15% darker in 3 of 66 bands: isolated', '90%', 'patchIsolated', percent],
    ['a sound, smooth orange: most regions', 'at most 3', 'soundRegions'],
    ['the empty belt: most regions', '1', 'beltRegions'],
    ['RGB oranges with a defect: marked', '', 'marked', percent],
    ['sound RGB oranges with a salient region', '', 'falseAlarms', percent],
  ]),
  row('pure noise discarded', '100%', percent(await noiseDiscarded())),
]);

const spread = (pictures, target, indices) => ({
  pictures,
  target,
  median: median(indices),
  least: Math.min(...indices),
  '0.95 or more': percent(meanOf(indices, (index) => index >= 0.95)),
});
printTable('Adjusted Rand index between forms of one scene', [
  spread('simulated oranges as 8 bits, 12 bits and floats', 0.95, await orangesAcrossDepths()),
  spread('8-bit fruit, widened to those', 0.95, await acrossDepths(smallFruitPaths)),
  spread('photographs, likewise', 0.95, await acrossDepths(photographPaths.slice(0, 30))),
  spread('tiles, likewise', 0.95, await acrossDepths(tilePaths.filter((_, index) => index % 4 === 0))),
  spread('fruit with faint noise added', '', await acrossNoise(smallFruitPaths)),
  spread('tiles, likewise', '', await acrossNoise(tilePaths.filter((_, index) => index % 4 === 0))),
  spread('fruit at half size', '', await acrossSizes(smallFruitPaths, 0.5)),
  spread('fruit at twice the size', '', await acrossSizes(smallFruitPaths, 2)),
]);

await reportLines();

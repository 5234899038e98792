// Table 1 of Martínez-Usó, Pla and García-Sevilla, for those of its images that are public. Each cell is stepwise / batch.
import { segment } from 'segline';
import { real } from './support/images.ts';
import { printTable } from './support/report.ts';

const published = {
  'beans_4.1.08': { regions: '38 / 38', S: '0.2662 / 0.2661', Borsotti: '11886 / 11884' },
  'tree_4.1.06': { regions: '100 / 95', S: '0.2861 / 0.2633', Borsotti: '7798 / 7426' },
  'peppers_4.2.07': { regions: '88 / 90', S: '0.2931 / 0.2674', Borsotti: '3155 / 4511' },
};

const rows = [];
for (const [name, paper] of Object.entries(published)) {
  const image = await real(`classic/${name}.png`);
  const ways = [];
  for (const merge of ['stepwise', 'batch']) {
    const runs = [];
    for (let run = 0; run < 20; run++) runs.push(await segment(image, { method: 'perceptual', merge }));
    ways.push({ ...runs[0], mergeMs: Math.min(...runs.map(({ timingsMs }) => timingsMs.merge)) });
  }
  const both = (key, digits = 0) => ways.map((way) => way[key].toFixed(digits)).join(' / ');
  const change = (key) => `${(100 * (ways[1][key] / ways[0][key] - 1)).toFixed(1)}%`;
  rows.push({
    image: name.split('_')[0],
    status: [...new Set(ways.map(({ status }) => status))].join(' / '),
    regions: both('regionCount'),
    "paper's regions": paper.regions,
    S: both('S', 4),
    "paper's S": paper.S,
    Borsotti: both('borsotti'),
    "paper's Borsotti": paper.Borsotti,
    'merge ms': both('mergeMs', 2),
    "batch's S": change('S'),
    "batch's time": change('mergeMs'),
  });
}
printTable(
  "Table 1 (targets: accepted; regions within a factor of 3 of the paper's; batch's S at most 9% lower)",
  rows,
);

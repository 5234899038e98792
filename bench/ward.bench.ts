// `ward` against the exact peers: scikit-learn for its merges, VIGRA for its speed.
import { buildHierarchy } from 'segline';
import { randomFrom } from '../test/support/scenes.ts';
import { printTable } from './support/report.ts';
import { real, runPeer, sized, timeSegment, toys } from './support/segmenting.ts';

const peppers = await real('classic/peppers_4.2.07.png');
const cube = await toys(31);

const agreement = [];
for (const source of [await toys(1), peppers, cube]) {
  const random = randomFrom(1);
  const crop = sized(source, 160);
  // Noise breaks the ties, which each implementation settles in its own way.
  const image = { ...crop, data: Float64Array.from(crop.data, (sample) => sample + random()) };
  const { children } = await buildHierarchy(image, { method: 'ward' });
  const expected = runPeer('sklearn', image);
  const differing = expected.filter((node, i) => node !== children[i]).length;
  agreement.push({ bands: image.bands, merges: expected.length / 2, 'nodes that differ': differing });
}
printTable("ward's merges against scikit-learn's (target: identical)", agreement);

const images = {
  tree: await real('classic/tree_4.1.06.png'),
  peppers,
  'a photograph': await real('bsds500/val/101085.jpg'),
  'a lemon': await real('fruit/lemons-black/gangrene.png'),
  'a tile': await real('tiles/crack_exp3_num_3223.jpg'),
  salami: await real('spectral/salami/salami_day20.hdr'),
  toys: cube,
  'toys, 66 bands': await toys(66),
  'Indian Pines': await real('spectral/indian-pines/indian_pines.hdr'),
};
const speeds = [];
for (const [name, image] of Object.entries(images)) {
  const { ms, result } = await timeSegment(image, { method: 'ward' });
  const peerMs = runPeer('vigra', image, { fullScale: result.fullScale, repeats: 2 });
  const size = `${image.width} × ${image.height} × ${image.bands}`;
  speeds.push({ image: name, size, 'VIGRA ms': peerMs, ms, 'times as fast': peerMs / ms, ...result.timingsMs });
}
printTable('ward, with its choice of level and S, against VIGRA, tree only (target: 5 times as fast; aim: 10)', speeds);

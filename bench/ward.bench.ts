// `ward`'s merges against scikit-learn's.
import { buildHierarchy } from 'segline';
import { randomFrom } from '../test/support/scenes.ts';
import { peppers, sized, toys } from './support/images.ts';
import { printTable } from './support/report.ts';
import { runPeer } from './support/segmenting.ts';

const agreement = [];
for (const source of [await toys(1), await peppers(), await toys(31), await toys(100)]) {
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

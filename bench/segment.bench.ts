// The library's `segment` against OpenCV's graph segmentation, each on one thread with the image in memory.
import { printTable } from './support/report.ts';
import { real, runPeer, sized, timeSegment, toys } from './support/segmenting.ts';

const peppers = () => real('classic/peppers_4.2.07.png');
const images = {
  'peppers, 128²': async () => sized(await peppers(), 128),
  'tree, 256²': () => real('classic/tree_4.1.06.png'),
  peppers,
  'peppers, mirrored to 2048²': async () => sized(await peppers(), 2048),
  'a photograph': () => real('bsds500/val/101085.jpg'),
  'a lemon': () => real('fruit/lemons-black/gangrene.png'),
  'a lemon on concrete': () => real('fruit/lemons-concrete/bad_quality_406.jpg'),
  'a tile': () => real('tiles/crack_exp3_num_3223.jpg'),
  'toys, one band': () => toys(1),
  salami: () => real('spectral/salami/salami_day20.hdr'),
  'toys, 256²': async () => sized(await toys(66), 256),
  'toys, 66 bands': () => toys(66),
  'toys, 224 bands': () => toys(224),
  'Salinas, mirrored to 256²': async () => sized(await real('spectral/salinas-a/salinas_a.hdr'), 256),
};

/** One plain pass over the samples. */
function floorMs({ data }) {
  const copy = data.slice();
  const start = performance.now();
  copy.set(data);
  return performance.now() - start;
}

const rows = { inspection: [], perceptual: [] };
for (const [name, load] of Object.entries(images)) {
  const image = await load();
  let peerMs;
  for (const method of Object.keys(rows)) {
    const { ms, result } = await timeSegment(image, { method });
    peerMs ??= runPeer('opencv', image, { fullScale: result.fullScale });
    const size = `${image.width} × ${image.height} × ${image.bands}`;
    const times = { 'OpenCV ms': peerMs, ms, 'times as fast': peerMs / ms, ...result.timingsMs, floor: floorMs(image) };
    rows[method].push({ image: name, size, ...times });
  }
}
printTable('inspection against OpenCV (target: 2 times as fast, from 256² up)', rows.inspection);
printTable('perceptual against OpenCV (target: as fast)', rows.perceptual);

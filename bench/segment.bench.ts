// The library's `segment` against each method's fastest peer, both on one thread with the image in memory.
// MOST_PIXELS=2000000 leaves out the largest images, on which the peers take minutes.
import { images, sizeOf } from './support/images.ts';
import { printTable } from './support/report.ts';
import { floorMs, methods, runPeer, timeSegment } from './support/segmenting.ts';

/** OpenCV's arrays hold no more. */
const mostOpenCvBands = 512;

// Until the kernels are compiled, the first small image would time the compiler.
for (const method of methods) await timeSegment(await images.tree(), { method }, 20);

const rows = { inspection: [], perceptual: [], ward: [] };
for (const [name, load] of Object.entries(images)) {
  const image = await load();
  if (image.width * image.height > Number(process.env.MOST_PIXELS ?? Infinity)) continue;
  const peerMs = {};
  for (const method of methods) {
    const peer = method === 'ward' ? 'vigra' : 'opencv';
    if (peer === 'opencv' && image.bands > mostOpenCvBands) continue;
    const { ms, result } = await timeSegment(image, { method });
    peerMs[peer] ??= runPeer(peer, image, { fullScale: result.fullScale });
    const times = { 'peer ms': peerMs[peer], ms, 'times as fast': peerMs[peer] / ms };
    rows[method].push({ image: name, size: sizeOf(image), ...times, ...result.timingsMs, floor: floorMs(image) });
  }
}
printTable('inspection against OpenCV (target: 4 times as fast from 256² up, and 3 at 128²; aim: 6)', rows.inspection);
printTable('perceptual against OpenCV (target: as fast)', rows.perceptual);
printTable(
  'ward, with its choice of level and S, against VIGRA, tree only (target: 10 times as fast from 256² up, and 7 on cubes)',
  rows.ward,
);

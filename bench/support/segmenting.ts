// The time that segline and its peers take on an image in memory.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { segment } from 'segline';
import { askPeer } from './peers.ts';

export const methods = ['inspection', 'perceptual', 'ward'];

/** Repeats shrink as the work grows. */
export const repeatsFor = ({ data }) => (data.length > 4e7 ? 2 : data.length > 3e6 ? 3 : 5);

/** The quickest of a few runs of the whole `segment`. */
export async function timeSegment(image, options, repeats = repeatsFor(image) + 1) {
  let best;
  for (let run = 0; run < repeats; run++) {
    const start = performance.now();
    const result = await segment(image, options);
    const ms = performance.now() - start;
    if (!best || ms < best.ms) best = { ms, result };
  }
  return best;
}

/** The floor: one plain pass over the samples. */
export function floorMs({ data }) {
  const copy = data.slice();
  const start = performance.now();
  copy.set(data);
  return performance.now() - start;
}

export function runPeer(peer, image, { fullScale = 255, repeats = repeatsFor(image) } = {}) {
  const { width, height, bands, data } = image;
  const folder = mkdtempSync(join(tmpdir(), 'segline-bench-'));
  const path = join(folder, 'samples');
  const type = data.constructor.name.replace(/(Clamped)?Array/, '').toLowerCase();
  try {
    writeFileSync(path, data);
    return askPeer('bench/peers/segment.py', { peer, path, type, width, height, bands, fullScale, repeats });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

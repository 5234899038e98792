// Images of any size and band count from real ones, and the time that segline and its peers take on them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readImage, segment } from 'segline';
import { dataPath, hasData } from '../../test/support/data.ts';
import { paint } from '../../test/support/scenes.ts';
import { askPeer } from './peers.ts';

if (!hasData) process.exit();

export const methods = ['inspection', 'perceptual', 'ward'];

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

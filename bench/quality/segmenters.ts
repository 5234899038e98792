// Each gives a function that takes paths and yields their results.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readImage, segment } from 'segline';
import { askPeer } from '../support/peers.ts';

export const bySegline = (options = {}) =>
  async function* (paths) {
    for (const path of paths) yield { path, ...(await segment(await readImage(path), options)) };
  };

/** The setting is σ, k and the least area. */
export const byOpenCv = (...setting) =>
  function* (paths) {
    const folder = mkdtempSync(join(tmpdir(), 'segline-bench-'));
    try {
      const counts = askPeer('bench/peers/opencv_labels.py', { paths, setting, folder });
      for (const [index, path] of paths.entries()) {
        const labels = new Uint32Array(Uint8Array.from(readFileSync(join(folder, String(index)))).buffer);
        yield { path, labels, regionCount: counts[index] };
      }
    } finally {
      rmSync(folder, { recursive: true });
    }
  };

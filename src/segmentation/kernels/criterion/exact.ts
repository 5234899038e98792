import { mark, release } from '../arena';
import { Means } from '../means';
import { Partition } from '../partition';
import { Span, span, zeros } from '../span';
import { Neighbours } from './neighbours';
import { Score, Scorer } from './scorer';

const TOLERANCE: f32 = 4e-5;
/** A block of pixels fits the nearest cache, and its sums lose little in f32. */
const BLOCK_VECTORS = 512;

/** Scores every pixel, and gives the sums by label. */
export function scoreRegions(partition: Partition, means: Means, neighbours: Neighbours, sigma: f64): Span<Score> {
  const frame = partition.frame;
  const scores = zeros<Score>(partition.count + 1);
  const scratch = mark();
  const scorer = new Scorer(means, neighbours, partition.count, frame.bands, sigma, TOLERANCE);
  const lineUps = span<i32>(partition.count + 1);
  for (let label = 1; label <= partition.count; label++) lineUps[label] = scorer.lineUp(label);
  const block = max(1, BLOCK_VECTORS / frame.vectors);
  const pixels = frame.spectra(block);
  for (let first = 0; first < frame.pixelCount; first += block) {
    const blockEnd = min(first + block, frame.pixelCount);
    frame.read(first, blockEnd - first, pixels);
    for (let start = first, end = 0; start < blockEnd; start = end) {
      end = partition.runEnd(start, blockEnd);
      const label = partition.labels[start];
      const run = pixels.from((start - first) * frame.vectors);
      if (label) scorer.score(label, lineUps[label], run, end - start, scores[label]);
    }
  }
  release(scratch);
  return scores;
}

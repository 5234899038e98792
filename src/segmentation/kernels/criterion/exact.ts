import { mark, release } from '../arena';
import { Means } from '../means';
import { Partition } from '../partition';
import { Span, span, zeros } from '../span';
import { Neighbours } from './neighbours';
import { Score, Scorer } from './scorer';

const TOLERANCE: f32 = 4e-5;

/** Scores every pixel, and gives the sums by label. */
export function scoreRegions(partition: Partition, means: Means, neighbours: Neighbours, sigma: f64): Span<Score> {
  const frame = partition.frame;
  const scores = zeros<Score>(partition.count + 1);
  const scratch = mark();
  const scorer = new Scorer(means, neighbours, partition.count, frame.bands, sigma, TOLERANCE);
  const lineUps = span<i32>(partition.count + 1);
  for (let label = 1; label <= partition.count; label++) lineUps[label] = scorer.lineUp(label);
  const pixels = frame.spectra(frame.width);
  for (let row = 0; row < frame.pixelCount; row += frame.width) {
    frame.read(row, frame.width, pixels);
    for (let start = row, end = 0; start < row + frame.width; start = end) {
      end = partition.runEnd(start, row + frame.width);
      const label = partition.labels[start];
      if (label)
        scorer.score(label, lineUps[label], pixels.from((start - row) * frame.vectors), end - start, scores[label]);
    }
  }
  release(scratch);
  return scores;
}

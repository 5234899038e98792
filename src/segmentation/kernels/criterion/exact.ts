import { mark, release } from '../arena';
import { Means } from '../means';
import { Partition } from '../partition';
import { Span, span, zeros } from '../span';
import { Neighbours } from './neighbours';
import { BLOCK, Score, Scorer } from './scorer';

const TOLERANCE: f32 = 4e-5;

/** Where each region's runs of pixels start, one list after another by label. `ends` gets each list's end. */
function listRuns(partition: Partition, ends: Span<i32>): Span<i32> {
  const labels = partition.labels;
  const pixelCount = partition.frame.pixelCount;
  for (let start = 0; start < pixelCount; start = partition.runEnd(start, pixelCount)) ends[labels[start] + 1]++;
  for (let label = 1; label <= partition.count + 1; label++) ends[label] += ends[label - 1];
  const starts = span<i32>(ends[partition.count + 1]);
  for (let start = 0; start < pixelCount; start = partition.runEnd(start, pixelCount))
    starts[ends[labels[start]]++] = start;
  return starts;
}

/** Scores every pixel, and gives the sums by label. */
export function scoreRegions(partition: Partition, means: Means, neighbours: Neighbours, sigma: f64): Span<Score> {
  const frame = partition.frame;
  const scores = span<Score>(partition.count + 1);
  const scratch = mark();
  const ends = zeros<i32>(partition.count + 2);
  const starts = listRuns(partition, ends);
  let mostNeighbours = 0;
  for (let label = 1; label <= partition.count; label++)
    mostNeighbours = max(mostNeighbours, neighbours.countOf(label));
  const scorer = new Scorer(means, neighbours, mostNeighbours, frame.bands, frame.bands, sigma, TOLERANCE);
  const capacity = BLOCK * max(1, frame.batchSize / BLOCK);
  const batch = frame.spectra(capacity);
  for (let label = 1; label <= partition.count; label++) {
    scorer.begin(label, means.areas[label]);
    let count = 0;
    for (let run = ends[label - 1]; run < ends[label]; run++) {
      for (let start = starts[run], end = partition.runEnd(start, frame.pixelCount); start < end; ) {
        const taken = min(end - start, capacity - count);
        frame.read(start, taken, batch.from(count * frame.vectors));
        start += taken;
        count = (count + taken) % capacity;
        if (count === 0) scorer.add(batch, capacity);
      }
    }
    scorer.add(batch, count);
    scores[label] = scorer.finish();
  }
  release(scratch);
  return scores;
}

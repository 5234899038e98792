// Cuts regions further, along the borders of a map that the host brings.
import { mark, release } from './arena';
import { Joins, Partition } from './partition';
import { Span, span } from './span';

/** ../split.ts reads these fields in this order. */
@unmanaged
export class Pieces {
  constructor(
    public partition: Partition,
    /** By piece, the label of the region that it was cut from. */
    public origins: Span<i32>,
  ) {}
}

/** The 4-connected pieces of equal label and key. */
export function splitByKeys(source: Partition, keys: Partition): Pieces {
  const frame = source.frame;
  const width = frame.width;
  const partition = new Partition(frame);
  const runs = partition.labels;
  // Numbers the runs of equal label and key along each row.
  let runCount = 0;
  for (let row = 0; row < frame.pixelCount; row += width) {
    for (let pixel = row; pixel < row + width; ) {
      const end = keys.runEnd(pixel, row + width);
      while (pixel < end) {
        const run = source.labels[pixel] ? ++runCount : 0;
        for (const runEnd = source.runEnd(pixel, end); pixel < runEnd; pixel++) runs[pixel] = run;
      }
    }
  }

  const origins = span<i32>(runCount + 1);
  const scratch = mark();
  const joins = new Joins(runCount);
  for (let pixel = width; pixel < frame.pixelCount; pixel++) {
    const above = pixel - width;
    if (pixel > width && runs[pixel] === runs[pixel - 1] && runs[above] === runs[above - 1]) continue;
    if (source.labels[pixel] === source.labels[above] && keys.labels[pixel] === keys.labels[above])
      joins.join(runs[pixel], runs[above]);
  }
  partition.relabel(partition, joins.settle());
  release(scratch);
  for (let pixel = 0; pixel < frame.pixelCount; pixel = partition.runEnd(pixel, frame.pixelCount))
    origins[partition.labels[pixel]] = source.labels[pixel];
  return new Pieces(partition, origins);
}

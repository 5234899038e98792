// Cuts regions further, along the borders of a map that the host brings.
import { Joins, Partition } from './partition';
import { fillRun } from './runs';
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
  // The runs of equal label and key along each row, from 1.
  const starts = span<i32>(frame.pixelCount + 2);
  let count = 0;
  for (let row = 0; row < frame.pixelCount; row += width) {
    for (let pixel = row; pixel < row + width; ) {
      for (const end = keys.runEnd(pixel, row + width); pixel < end; pixel = source.runEnd(pixel, end))
        starts[++count] = pixel;
    }
  }
  starts[count + 1] = frame.pixelCount;

  const joins = new Joins(count);
  for (let run = 1, above = 1; run <= count; ) {
    const here = starts[run];
    const there = starts[above];
    const end = starts[run + 1];
    const endAbove = here < width ? i32.MAX_VALUE : starts[above + 1] + width;
    const label = source.labels[here];
    if (!label) joins.join(run, 0);
    else if (here >= width && label === source.labels[there] && keys.labels[here] === keys.labels[there])
      joins.join(run, above);
    run += i32(end <= endAbove);
    above += i32(endAbove <= end);
  }

  const pieces = joins.settle().newLabels;
  const partition = new Partition(frame);
  const origins = span<i32>(joins.newCount + 1);
  partition.count = joins.newCount;
  for (let run = 1; run <= count; run++) {
    fillRun(partition.labels, starts[run], starts[run + 1], pieces[run]);
    origins[pieces[run]] = source.labels[starts[run]];
  }
  return new Pieces(partition, origins);
}

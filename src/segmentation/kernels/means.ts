import { mark, release } from './arena';
import { Partition } from './partition';
import { Spectrum } from './simd';
import { Span, span, zeros } from './span';

/** Each region's area and mean spectrum, by label. */
@unmanaged
export class Means {
  areas: Span<i32>;
  spectra: Spectrum;

  constructor(
    count: i32,
    public vectors: i32,
  ) {
    this.areas = zeros<i32>(count + 1);
    this.spectra = span<v128>(i64(count + 1) * vectors);
  }

  @inline of(label: i32): Spectrum {
    return this.spectra.from(label * this.vectors);
  }

  clone(count: i32): Means {
    const copy = new Means(count, this.vectors);
    copy.areas.copy(this.areas, count + 1);
    copy.spectra.copy(this.spectra, (count + 1) * this.vectors);
    return copy;
  }
}

/** So few 16-bit samples add up exactly in f32. */
const LONGEST_RUN = 256;
/** Rows are skipped only in a region that has this many pixels summed. */
const AMPLE_PIXELS = 24;

/** Adds a row's runs to the regions' sums, which are f64 so that a large region loses nothing. Regions with `enough` are skipped. */
function addRow(
  partition: Partition,
  row: i32,
  enough: i32,
  runSum: Spectrum,
  areas: Span<i32>,
  summed: Span<i32>,
  sums: Span<v128>,
): void {
  const frame = partition.frame;
  const vectors = frame.vectors;
  const rowEnd = row + frame.width;
  for (let start = row, end = 0; start < rowEnd; start = end) {
    end = partition.runEnd(start, min(start + LONGEST_RUN, rowEnd));
    const label = partition.labels[start];
    areas[label] += end - start;
    if (summed[label] >= enough) continue;
    summed[label] += end - start;
    frame.sum(start, end - start, runSum);
    const total = sums.from(2 * label * vectors);
    for (let v = 0; v < vectors; v++) {
      const sum = runSum[v];
      total[2 * v] = f64x2.add(total[2 * v], f64x2.promote_low_f32x4(sum));
      total[2 * v + 1] = f64x2.add(total[2 * v + 1], f64x2.promote_low_f32x4(v128.shuffle<f64>(sum, sum, 1, 1)));
    }
  }
}

/** With a `rowStep` above 1, the means of large regions are estimates from one row in so many. */
export function measureMeans(partition: Partition, rowStep: i32 = 1): Means {
  const frame = partition.frame;
  const vectors = frame.vectors;
  const means = new Means(partition.count, vectors);
  const scratch = mark();
  const sums = zeros<v128>(i64(partition.count + 1) * 2 * vectors);
  const runSum = frame.spectra(1);
  const summed = zeros<i32>(partition.count + 1);
  for (let y = 0; y < frame.height; y++)
    addRow(partition, y * frame.width, y % rowStep ? AMPLE_PIXELS : i32.MAX_VALUE, runSum, means.areas, summed, sums);
  for (let label = 1; label <= partition.count; label++) {
    const share = f64x2.splat(frame.scale / f64(summed[label]));
    for (let v = label * vectors; v < (label + 1) * vectors; v++) {
      const low = f32x4.demote_f64x2_zero(f64x2.mul(sums[2 * v], share));
      const high = f32x4.demote_f64x2_zero(f64x2.mul(sums[2 * v + 1], share));
      means.spectra[v] = v128.shuffle<f64>(low, high, 0, 2);
    }
  }
  release(scratch);
  return means;
}

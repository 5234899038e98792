// Everything that is published about a partition's regions.
import { mark, release } from './arena';
import { Borders, plainBorders } from './borders';
import { scoreRegions } from './criterion/exact';
import { Neighbours } from './criterion/neighbours';
import { Frame } from './frame';
import { Means, measureMeans } from './means';
import { Partition } from './partition';
import { squaredDistance } from './simd';
import { Span, zeros } from './span';

/** Read by ../regions.ts as eight numbers of 32 bits. */
@unmanaged
class Outline {
  left: i32;
  top: i32;
  right: i32;
  bottom: i32;
  perimeter: i32;
  contrast: f32;
  centroidX: f32;
  centroidY: f32;
}

/** Read by ../regions.ts in this order. */
@unmanaged
export class RegionTable {
  Si: f64 = 0;
  Se: f64 = 0;
  borsotti: f64 = 0;
  count: i32 = 0;
  labels: usize = 0;
  areas: usize = 0;
  means: usize = 0;
  outlines: usize = 0;
  neighbourEnds: usize = 0;
  neighbours: usize = 0;
}

// @inline
function countOf(label: i32, labels: Span<i32>, length: i32): i32 {
  let count = 0;
  for (let at = 0; at < length; at += 4) {
    const matches = i32x4.bitmask(i32x4.eq(v128.load(labels.addressOf(at)), i32x4.splat(label)));
    count += popcnt(matches & (15 >> max(at + 4 - length, 0)));
  }
  return count;
}

function measureOutlines(partition: Partition, areas: Span<i32>, outlines: Span<Outline>): void {
  const labels = partition.labels;
  const width = partition.frame.width;
  const centroidSums = zeros<f64>(2 * i64(partition.count + 1));
  for (let y = 0, row = 0; y < partition.frame.height; y++, row += width) {
    for (let start = row, end = 0; start < row + width; start = end) {
      end = partition.runEnd(start, row + width);
      const label = labels[start];
      const outline = outlines[label];
      const isFirst = outline.bottom === 0;
      outline.left = isFirst ? start - row : min(outline.left, start - row);
      outline.top = isFirst ? y : outline.top;
      outline.right = max(outline.right, end - row);
      outline.bottom = y + 1;
      const covered = y > 0 ? countOf(label, labels.from(start - width), end - start) : 0;
      outline.perimeter += 2 + 2 * (end - start - covered);
      centroidSums[2 * label] += f64(end - start) * (start + end - 1 - 2 * row) * 0.5;
      centroidSums[2 * label + 1] += f64(end - start) * y;
    }
  }
  for (let label = 1; label <= partition.count; label++) {
    outlines[label].centroidX = f32(centroidSums[2 * label] / areas[label]);
    outlines[label].centroidY = f32(centroidSums[2 * label + 1] / areas[label]);
  }
}

function measureContrasts(borders: Borders, means: Means, bands: i32, outlines: Span<Outline>): void {
  const lengths = zeros<i32>(borders.regionCount + 1);
  for (let index = 0; index < borders.count; index++) {
    const border = borders.at(index);
    const step = sqrt(squaredDistance(means.of(border.low), means.of(border.high), means.vectors) / f32(bands));
    outlines[border.low].contrast += step * f32(border.length);
    outlines[border.high].contrast += step * f32(border.length);
    lengths[border.low] += border.length;
    lengths[border.high] += border.length;
  }
  for (let label = 1; label <= borders.regionCount; label++) outlines[label].contrast /= f32(max(lengths[label], 1));
}

/** Equation 3's two factors, and Borsotti's Q = √R / (10000 N) · Σ [e² / (1 + ln A) + (regions of area A / A)²]. */
function judge(partition: Partition, means: Means, neighbours: Neighbours, sigma: f64, table: RegionTable): void {
  const scores = scoreRegions(partition, means, neighbours, sigma);
  const count = partition.count;
  let largest = 0;
  for (let label = 1; label <= count; label++) largest = max(largest, means.areas[label]);
  const regionsOfArea = zeros<i32>(largest + 1);
  for (let label = 1; label <= count; label++) regionsOfArea[means.areas[label]]++;
  for (let label = 1; label <= count; label++) {
    const score = scores[label];
    const area = f64(means.areas[label]);
    const crowding = regionsOfArea[means.areas[label]] / area;
    table.Si += score.inner;
    table.Se += score.external;
    table.borsotti += (score.distance * score.distance) / (1 + Math.log(area)) + crowding * crowding;
  }
  const pixels = f64(max(partition.frame.validCount, 1));
  table.Si /= pixels;
  table.Se /= pixels;
  table.borsotti *= sqrt(f64(count)) / (10000 * pixels);
}

/** The means are those of `image`, which differs from the partition's frame where features were segmented in its place. */
export function describeRegions(partition: Partition, image: Frame, sigma: f64): RegionTable {
  const table = new RegionTable();
  const features = partition.frame;
  let means = measureMeans(partition);
  const outlines = zeros<Outline>(partition.count + 1);
  const neighbours = new Neighbours(partition.count, 3 * partition.count);
  const scratch = mark();
  const borders = plainBorders(partition);
  neighbours.fill(borders);
  measureContrasts(borders, means, features.bands, outlines);
  release(scratch);
  measureOutlines(partition, means.areas, outlines);
  release(scratch);
  judge(partition, means, neighbours, sigma, table);
  release(scratch);
  if (image !== features) {
    partition.frame = image;
    means = measureMeans(partition);
    partition.frame = features;
  }
  table.count = partition.count;
  table.labels = partition.labels.addressOf(0);
  table.areas = means.areas.addressOf(0);
  table.means = means.spectra.addressOf(0);
  table.outlines = outlines.addressOf(0);
  table.neighbourEnds = neighbours.ends.addressOf(0);
  table.neighbours = neighbours.labels.addressOf(0);
  return table;
}

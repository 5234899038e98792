import { mark, release } from '../arena';
import { Crossings, visitCrossings } from '../crossings';
import { Joins, Partition } from '../partition';
import { laneSum, square } from '../simd';
import { Span, span, zeros } from '../span';
import { times } from './features';
import { Maps } from './maps';

/** A basin under this area joins its most alike neighbour before the merging proper, which is far dearer... */
const SMALL_AREA: f32 = 20;
/** ...unless that would add more squared error than this. */
const MOST_ADDED_ERROR: f32 = 2400;
/** To bound time and memory in noise, that limit rises until the regions are few or have this mean area. */
const LEAST_MEAN_AREA = 12;
const FEW_REGIONS = 1000;
/** More would not fit in memory beside the maps of the largest frame. */
const MOST_REGIONS = 2_000_000;
const LAST_ADDED_ERROR: f32 = 1e6;

/** By label. Also counts `areas`. */
function meanFeatures(features: Span<v128>, basins: Partition, areas: Span<f32>): Span<v128> {
  const means = zeros<v128>(basins.count + 1);
  const labels = basins.labels;
  const pixelCount = basins.frame.pixelCount;
  // Four quarters at once, so that a sum seldom waits for the one before it.
  for (let first = 0, quarter = (pixelCount + 3) >> 2; first < quarter; first++) {
    for (let pixel = first; pixel < pixelCount; pixel += quarter) {
      const label = labels[pixel];
      means[label] = f32x4.add(means[label], features[pixel]);
      areas[label] += 1;
    }
  }
  for (let label = 1; label <= basins.count; label++) means[label] = times(means[label], 1 / areas[label]);
  return means;
}

@unmanaged
class NearestNeighbours {
  /** By label, the bits of the squared distance to its most alike neighbour, then that neighbour's label. */
  nearest: Span<u64>;

  constructor(
    private basins: Partition,
    private means: Span<v128>,
  ) {
    const nearest = span<u64>(basins.count + 1);
    for (let label = 1; label <= basins.count; label++) nearest[label] = u64(reinterpret<u32>(f32(Infinity))) << 32;
    this.nearest = nearest;
  }

  visit(crossings: Crossings): void {
    const labels = this.basins.labels;
    const means = this.means;
    const nearest = this.nearest;
    const pixels = crossings.pixels;
    for (let i = 0, count = crossings.count, step = crossings.step; i < count; i++) {
      const a = labels[pixels[i]];
      const b = labels[pixels[i] + step];
      const distance = u64(reinterpret<u32>(laneSum(square(f32x4.sub(means[a], means[b]))))) << 32;
      nearest[a] = min(nearest[a], distance | b);
      nearest[b] = min(nearest[b], distance | a);
    }
  }
}

function joinsWithin(mostError: f32, count: i32, areas: Span<f32>, nearest: Span<u64>): Joins {
  const joins = new Joins(count);
  for (let label = 1; label <= count; label++) {
    const addedError = areas[label] * reinterpret<f32>(u32(nearest[label] >> 32));
    if (areas[label] < SMALL_AREA && addedError < mostError) joins.join(label, i32(nearest[label]));
  }
  return joins.settle();
}

export function joinSmallBasins(maps: Maps, basins: Partition): void {
  const scratch = mark();
  const areas = zeros<f32>(basins.count + 1);
  const search = new NearestNeighbours(basins, meanFeatures(maps.features, basins, areas));
  visitCrossings<NearestNeighbours>(basins, search);
  const nearest = search.nearest;
  const mostRegions = min(max(basins.frame.pixelCount / LEAST_MEAN_AREA, FEW_REGIONS), MOST_REGIONS);
  let mostError = MOST_ADDED_ERROR;
  let joins = joinsWithin(mostError, basins.count, areas, nearest);
  while (joins.newCount > mostRegions && mostError < LAST_ADDED_ERROR) {
    mostError *= 2;
    joins = joinsWithin(mostError, basins.count, areas, nearest);
  }
  basins.relabel(basins, joins);
  release(scratch);
}

import { mark, release } from '../arena';
import { Border, Borders, traceBorders } from '../borders';
import { Frame } from '../frame';
import { Joins, Partition } from '../partition';
import { laneSum, square } from '../simd';
import { Span, span } from '../span';
import { Appearance, measureAppearances } from './appearance';
import { norm } from './features';
import { Crossing, Maps } from './maps';
import { Shape, measureShapes } from './shape';
import { findBasins } from './watershed';

/** A basin under this area joins its most alike neighbour before the merging proper, which is far dearer... */
const SMALL_AREA: f32 = 20;
/** ...unless that would add more squared error than this, or in a rough frame than so many squared grains. */
const MOST_ADDED_ERROR: f32 = 700;
const MOST_ADDED_GRAINS: f32 = 8;
/** The distance in pixels over which a border's contrast is taken. */
export const CONTRAST_SPAN: f32 = 9;

/** Sums each border's contrast and prominence, in its first two lanes. */
@unmanaged
class ContrastSums {
  constructor(private crossing: Crossing) {}

  @inline add(border: Border, pixel: i32, next: i32): void {
    const crossing = this.crossing;
    crossing.moveTo(pixel, next);
    const sums = border.sums.as<f32>();
    sums[0] += norm(crossing.step(CONTRAST_SPAN));
    sums[1] += crossing.prominence;
  }
}

/** The plain mean of the regions' mean gradients, to which a flat backdrop adds little. */
function grainOf(regions: Span<Appearance>, count: i32): f32 {
  let sum = 0.0;
  for (let label = 1; label <= count; label++) sum += regions[label].gradientSum / regions[label].area;
  return f32(sum / max(count, 1));
}

function joinsOfSmallBasins(basins: Span<Appearance>, borders: Borders): Joins {
  const count = borders.regionCount;
  const joins = new Joins(count);
  // A distance's bits, then a label: the least is the nearest neighbour.
  const nearest = span<u64>(count + 1);
  for (let label = 1; label <= count; label++) nearest[label] = u64(reinterpret<u32>(f32(Infinity))) << 32;
  for (let index = 0; index < borders.count; index++) {
    const low = borders.at(index).low;
    const high = borders.at(index).high;
    const distance = u64(reinterpret<u32>(laneSum(square(f32x4.sub(basins[low].mean, basins[high].mean))))) << 32;
    nearest[low] = min(nearest[low], distance | high);
    nearest[high] = min(nearest[high], distance | low);
  }
  const grain = grainOf(basins, count);
  const mostError = max(MOST_ADDED_ERROR, MOST_ADDED_GRAINS * grain * grain);
  for (let label = 1; label <= count; label++) {
    const area = basins[label].area;
    const addedError = area * reinterpret<f32>(u32(nearest[label] >> 32));
    if (area < SMALL_AREA && addedError < mostError) joins.join(label, i32(nearest[label]));
  }
  return joins.settle();
}

/** The start partition, and all that the later steps need to know of it. */
@unmanaged
export class InspectionStart {
  partition: Partition;
  maps: Maps;
  /** Merging uses up these two. */
  borders: Borders;
  appearances: Span<Appearance>;
  /** The start regions' mean features, by label. */
  means!: Span<v128>;
  /** By node of the tree. Merging adds those above the start regions. */
  shapes!: Span<Shape>;
  /** The frame's noise and texture, as a gradient. */
  grain: f32 = 0;

  constructor(frame: Frame) {
    const partition = new Partition(frame);
    const maps = new Maps(frame);
    findBasins(maps, partition);
    this.partition = partition;
    this.maps = maps;
    this.appearances = measureAppearances(maps, partition);
    this.borders = traceBorders<ContrastSums>(partition, 1, new ContrastSums(new Crossing(maps)));
    this.joinSmallBasins();
    this.shapes = measureShapes(partition, this.appearances, this.borders);

    this.means = span<v128>(partition.count + 1);
    for (let label = 1; label <= partition.count; label++) this.means[label] = this.appearances[label].mean;
    this.grain = grainOf(this.appearances, partition.count);
  }

  private joinSmallBasins(): void {
    const scratch = mark();
    const appearances = this.appearances;
    const joins = joinsOfSmallBasins(appearances, this.borders);
    // No label rises, so the appearances can move down in place.
    for (let label = 1, filled = 0; label <= joins.count; label++) {
      const joined = joins.newLabels[label];
      if (joined > filled) appearances[++filled] = appearances[label];
      else appearances[joined].absorb(appearances[label]);
    }
    this.borders.contract(joins);
    this.partition.relabel(this.partition, joins);
    release(scratch);
  }
}

import { mark, release } from '../arena';
import { Borders } from '../borders';
import { Joins, Partition } from '../partition';
import { Span, zeros } from '../span';
import { gradientSum } from './contours';

/** Only a region under this area is taken in. Without a limit, growth ends in one region: any weakest border is below the mean. */
const SMALL_AREA = 16;
/** In a tiny frame a few pixels are a thing, so small also means under this share of it. */
const SMALL_SHARE = 1.0 / 1024;
/** Each round about thirds the small regions, and later ones change next to nothing. */
const GROWTH_ROUNDS = 4;

/** A region's outline, and the best bid for it in this round. */
@unmanaged
class Contour {
  length: i32;
  gradient: f32;
  taker: i32;
  rise: f32;
}

/** The paper's second merging and its smoothing, on the graph of the quadtree's regions. */
@unmanaged
class Growth {
  /** All joins so far. */
  joins: Joins;
  private areas: Span<i32>;
  private smallArea: i32;

  constructor(
    partition: Partition,
    private borders: Borders,
  ) {
    this.joins = new Joins(partition.count);
    this.smallArea = min(SMALL_AREA, i32(SMALL_SHARE * partition.frame.validCount));
    const areas = zeros<i32>(partition.count + 1);
    for (let pixel = 0, end = partition.frame.pixelCount; pixel < end; pixel++) areas[partition.labels[pixel]]++;
    this.areas = areas;
  }

  /** Each small region goes to the larger neighbour whose mean border gradient rises most by it, unless all would fall. */
  growOnce(): void {
    const borders = this.borders;
    const areas = this.areas;
    const scratch = mark();
    const contours = this.measureContours();
    for (let index = 0; index < borders.count; index++) {
      const border = borders.at(index);
      const taker = select(border.low, border.high, areas[border.low] >= areas[border.high]);
      const smaller = border.low + border.high - taker;
      if (areas[smaller] >= this.smallArea) continue;
      const own = contours[taker];
      const other = contours[smaller];
      const length = own.length + other.length - 2 * border.length;
      const gradient = own.gradient + other.gradient - 2 * gradientSum(border);
      const rise = gradient / f32(max(length, 1)) - own.gradient / f32(own.length);
      other.taker = select(taker, other.taker, rise >= other.rise);
      other.rise = f32x4.extract_lane(f32x4.pmax(f32x4.splat(rise), f32x4.splat(other.rise)), 0);
    }
    const joins = new Joins(borders.regionCount);
    for (let label = 1; label <= borders.regionCount; label++) {
      if (contours[label].taker) joins.join(label, contours[label].taker);
    }
    this.apply(joins.settle());
    release(scratch);
  }

  /** A small region whose whole outline is one border joins the larger region around it. */
  fillHoles(): void {
    const borders = this.borders;
    const scratch = mark();
    const contours = this.measureContours();
    const joins = new Joins(borders.regionCount);
    for (let index = 0; index < borders.count; index++) {
      const border = borders.at(index);
      const smaller = this.areas[border.low] < this.areas[border.high] ? border.low : border.high;
      if (this.areas[smaller] < this.smallArea && contours[smaller].length === border.length) {
        joins.join(border.low, border.high);
      }
    }
    this.apply(joins.settle());
    release(scratch);
  }

  private measureContours(): Span<Contour> {
    const borders = this.borders;
    const contours = zeros<Contour>(borders.regionCount + 1);
    for (let index = 0; index < borders.count; index++) {
      const border = borders.at(index);
      contours[border.low].length += border.length;
      contours[border.low].gradient += gradientSum(border);
      contours[border.high].length += border.length;
      contours[border.high].gradient += gradientSum(border);
    }
    return contours;
  }

  private apply(joins: Joins): void {
    const areas = this.areas;
    // No label rises, so the areas can move down in place.
    for (let label = 1; label <= joins.count; label++) {
      const area = areas[label];
      areas[label] = 0;
      areas[joins.newLabels[label]] += area;
    }
    this.borders.contract(joins);
    this.joins.extend(joins);
  }
}

/** Grows regions towards high gradients and fills their holes, in the partition and in its borders. */
export function growAndFillHoles(partition: Partition, borders: Borders): void {
  const scratch = mark();
  const growth = new Growth(partition, borders);
  for (let round = 0; round < GROWTH_ROUNDS; round++) growth.growOnce();
  growth.fillHoles();
  partition.relabel(partition, growth.joins);
  release(scratch);
}

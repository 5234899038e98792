import { Border, Borders, traceBorders } from '../borders';
import { Crossings } from '../crossings';
import { Frame } from '../frame';
import { Partition } from '../partition';
import { Span, span, zeros } from '../span';
import { Appearance, measureAppearances } from './appearance';
import { joinSmallBasins } from './basins';
import { norm } from './features';
import { Maps } from './maps';
import { measureShapes, Shape } from './shape';
import { findBasins } from './watershed';

/** The distance in pixels over which a border's contrast is taken. */
export const CONTRAST_SPAN: f32 = 9;

/** Sums each border's contrast and prominence, in its first two lanes. */
@unmanaged
class ContrastSums {
  constructor(private maps: Maps) {}

  add(crossings: Crossings, crossed: Span<usize>): void {
    const maps = this.maps;
    const reach = maps.reachOf(CONTRAST_SPAN);
    for (let i = 0; i < crossings.count; i++) {
      const pixel = crossings.pixels[i];
      const contrast = norm(maps.stepAcross(crossings, pixel, reach));
      const prominence = maps.prominenceAcross(crossings, pixel);
      const sums = changetype<Border>(crossed[i]).sums.as<f32>();
      sums[0] += contrast;
      sums[1] += prominence;
    }
  }
}

/** A region beside a glint counts towards the grain with no more than this. */
const MOST_GRADIENT: f32 = 64;

/** The plain mean of the regions' mean gradients, to which a flat backdrop adds little. */
function grainOf(regions: Span<Appearance>, count: i32): f32 {
  let sum = 0.0;
  for (let label = 1; label <= count; label++)
    sum += min(regions[label].gradientSum / regions[label].area, MOST_GRADIENT);
  return f32(sum / max(count, 1));
}

/** The start partition, and all that the later steps need to know of it. */
@unmanaged
export class InspectionStart {
  partition: Partition;
  maps: Maps;
  /** Merging uses up these three. */
  borders: Borders;
  appearances: Span<Appearance>;
  scatters: Span<v128>;
  /** The start regions' mean features, by label. */
  means: Span<v128>;
  /** By node of the tree. Merging adds those above the start regions. */
  shapes: Span<Shape>;
  /** The frame's noise and texture, as a gradient. */
  grain: f32;

  constructor(frame: Frame) {
    const partition = new Partition(frame);
    const maps = new Maps(frame);
    findBasins(maps, partition);
    joinSmallBasins(maps, partition);
    const scatters = zeros<v128>(partition.count + 1);
    const appearances = measureAppearances(maps, partition, scatters);
    const borders = traceBorders<ContrastSums>(partition, 1, new ContrastSums(maps));
    const means = span<v128>(partition.count + 1);
    for (let label = 1; label <= partition.count; label++) means[label] = appearances[label].mean;
    this.partition = partition;
    this.maps = maps;
    this.appearances = appearances;
    this.scatters = scatters;
    this.borders = borders;
    this.means = means;
    this.shapes = measureShapes(partition, appearances, borders);
    this.grain = grainOf(appearances, partition.count);
  }
}

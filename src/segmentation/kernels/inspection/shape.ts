import { Border, Borders } from '../borders';
import { Partition } from '../partition';
import { laneSum, square } from '../simd';
import { Span, span } from '../span';
import { Tree } from '../tree';
import { Appearance } from './appearance';
import { times } from './features';

// @inline
export function prominenceSum(border: Border): f32 {
  return border.sums.as<f32>()[1];
}

/** `measureShapes` puts it in a spare lane. */
// @inline
function squaresSum(border: Border): f32 {
  return border.sums.as<f32>()[2];
}

/** Where a node of the tree lies, and sums along its outline. All of it follows from the node's two children. */
@unmanaged
export class Shape {
  /** Left and top, then right and bottom negated, so that a union is a minimum. */
  box: v128;
  /** Σ (inside − outside) of the start regions' means. What two children add along their common border cancels. */
  contrast: v128;
  /** Σ ‖inside − outside‖². */
  squares: f32;
  area: f32;
  /** The length of its borders with other regions. */
  perimeter: f32;
  /** The rest of its outline, along the frame's edge or invalid pixels. */
  rim: f32;
  prominence: f32;

  /** Notes the border between its children, for `unite`. */
  @inline noteSeam(border: Border): void {
    this.squares = squaresSum(border);
    this.perimeter = f32(border.length);
    this.prominence = prominenceSum(border);
  }

  @inline unite(a: Shape, b: Shape): void {
    this.box = i32x4.min_s(a.box, b.box);
    this.contrast = f32x4.add(a.contrast, b.contrast);
    this.squares = a.squares + b.squares - 2 * this.squares;
    this.area = a.area + b.area;
    this.perimeter = a.perimeter + b.perimeter - 2 * this.perimeter;
    this.rim = a.rim + b.rim;
    this.prominence = a.prominence + b.prominence - 2 * this.prominence;
  }

  /** The width of a strip, or the radius of a disc. */
  @inline get thickness(): f32 {
    return (2 * this.area) / (this.perimeter + this.rim);
  }

  @inline addBorder(border: Border, difference: v128): void {
    this.contrast = f32x4.add(this.contrast, times(difference, f32(border.length)));
    this.squares += squaresSum(border);
    this.perimeter += f32(border.length);
    this.prominence += prominenceSum(border);
  }
}

function measureRims(partition: Partition, shapes: Span<Shape>): void {
  const frame = partition.frame;
  const width = frame.width;
  const labels = partition.labels;
  for (let x = 0; x < width; x++) {
    shapes[labels[x]].rim += 1;
    shapes[labels[frame.pixelCount - 1 - x]].rim += 1;
  }
  for (let row = 0; row < frame.pixelCount; row += width) {
    shapes[labels[row]].rim += 1;
    shapes[labels[row + width - 1]].rim += 1;
    if (frame.validCount === frame.pixelCount) continue;
    for (let pixel = row; pixel < row + width; pixel++) {
      if (pixel > row && !labels[pixel] !== !labels[pixel - 1]) shapes[labels[pixel] + labels[pixel - 1]].rim += 1;
      if (row > 0 && !labels[pixel] !== !labels[pixel - width]) shapes[labels[pixel] + labels[pixel - width]].rim += 1;
    }
  }
}

/** The shapes of a partition's regions by label, with room for the nodes of a tree above them. */
export function measureShapes(partition: Partition, appearances: Span<Appearance>, borders: Borders): Span<Shape> {
  const frame = partition.frame;
  const shapes = span<Shape>(2 * partition.count + 1);
  shapes.clear(partition.count + 1);
  for (let label = 1; label <= partition.count; label++) {
    shapes[label].box = i32x4.splat(i32.MAX_VALUE);
    shapes[label].area = appearances[label].area;
  }
  for (let y = 0; y < frame.height; y++) {
    const labels = partition.labels.from(y * frame.width);
    for (let x = 0, width = frame.width; x < width; x += 4) {
      const four = v128.load(labels.addressOf(x));
      const isInRun = v128.and(
        i32x4.eq(four, v128.load(labels.addressOf(x - 1))),
        i32x4.eq(four, v128.load(labels.addressOf(x + 1))),
      );
      // Only the ends of a run can move a box.
      if (x > 0 && x + 4 < width && i32x4.all_true(isInRun)) continue;
      let place = i32x4(x, y, -x, -y);
      for (let at = x, end = min(x + 4, width); at < end; at++, place = i32x4.add(place, i32x4(1, 0, -1, 0))) {
        const shape = shapes[labels[at]];
        shape.box = i32x4.min_s(shape.box, place);
      }
    }
  }
  for (let index = 0; index < borders.count; index++) {
    const border = borders.at(index);
    const difference = f32x4.sub(appearances[border.low].mean, appearances[border.high].mean);
    border.sums.as<f32>()[2] = laneSum(square(difference)) * f32(border.length);
    shapes[border.low].addBorder(border, difference);
    shapes[border.high].addBorder(border, f32x4.neg(difference));
  }
  measureRims(partition, shapes);
  return shapes;
}

/** Finishes the shapes of a tree's merges, which have their seams. In one loop, the waits for memory overlap. */
export function uniteShapes(shapes: Span<Shape>, tree: Tree): void {
  const children = tree.children;
  for (let merge = 0, node = tree.start.count + 1; merge < tree.mergeCount; merge++, node++)
    shapes[node].unite(shapes[children[2 * merge]], shapes[children[2 * merge + 1]]);
}

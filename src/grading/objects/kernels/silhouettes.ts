// An object's silhouette is its first and last pixel in each row and each column of its box.
import { endOfRun, fillRun } from '../../../segmentation/kernels/runs';
import { Span, span } from '../../../segmentation/kernels/span';

/** In a row or column where the object has no pixel. */
const NONE = -1;
/** How far an object reaches past the centres of its outer pixels: about 0.5 along an upright side, and 0 along a slanted one. */
const OVERHANG: f32 = 0.25;

/** ../measure.ts writes the first four fields and reads the next three, in this order. */
@unmanaged
class Silhouette {
  x: i32;
  y: i32;
  width: i32;
  height: i32;
  /** Invalid pixels beside the outline may hide more of the object, as the frame's edge does. Those inside it cannot. */
  touchesEdge: i32;
  /** The x and y of the points where the outline bends outwards. They include the corners of its convex hull. */
  corners: Span<f32>;
  cornerCount: i32;
  left: Span<i32>;
  right: Span<i32>;
  top: Span<i32>;
  bottom: Span<i32>;
}

function unseen(count: i32): Span<i32> {
  const ends = span<i32>(count);
  fillRun(ends, 0, count, NONE);
  return ends;
}

// @inline
function addRun(shape: Silhouette, y: i32, start: i32, end: i32): void {
  if (shape.left[y - shape.y] === NONE) shape.left[y - shape.y] = start;
  shape.right[y - shape.y] = end - 1;
  fillRun(shape.bottom, start - shape.x, end - shape.x, y);
  const top = shape.top.as<u32>();
  // As an unsigned number, NONE is past every row.
  for (let column = start - shape.x, last = end - shape.x; column < last; column++)
    top[column] = min<u32>(top[column], y);
}

/** `ends` is the side that faces in the direction of `dx` and `dy`. */
function addSide(
  shape: Silhouette,
  ends: Span<i32>,
  dx: i32,
  dy: i32,
  labels: Span<i32>,
  width: i32,
  height: i32,
): void {
  for (let i = 0, count = dx ? shape.height : shape.width; i < count; i++) {
    if (ends[i] === NONE) continue;
    const x = dx ? ends[i] : shape.x + i;
    const y = dx ? shape.y + i : ends[i];
    if (u32(x + dx) >= u32(width) || u32(y + dy) >= u32(height) || !labels[(y + dy) * width + x + dx])
      shape.touchesEdge = 1;
    const isBetween = i > 0 && i < count - 1 && ends[i - 1] !== NONE && ends[i + 1] !== NONE;
    if (isBetween && (dx + dy) * (2 * ends[i] - ends[i - 1] - ends[i + 1]) <= 0) continue;
    shape.corners[2 * shape.cornerCount] = f32(x) + f32(dx) * OVERHANG;
    shape.corners[2 * shape.cornerCount++ + 1] = f32(y) + f32(dy) * OVERHANG;
  }
}

/** `objectOf` gives each label's object, from 1, or 0 for none. The first of `shapes` is that of object 1. */
export function traceSilhouettes(
  labels: Span<i32>,
  width: i32,
  height: i32,
  objectOf: Span<i32>,
  shapes: Span<Silhouette>,
  count: i32,
): void {
  for (let index = 0; index < count; index++) {
    const shape = shapes[index];
    shape.left = unseen(shape.height);
    shape.right = unseen(shape.height);
    shape.top = unseen(shape.width);
    shape.bottom = unseen(shape.width);
    shape.corners = span<f32>(4 * (shape.width + shape.height));
  }
  for (let y = 0; y < height; y++) {
    const row = labels.from(y * width);
    for (let start = 0, end = 0; start < width; start = end) {
      end = endOfRun(row, start, width);
      const object = objectOf[row[start]];
      if (object) addRun(shapes[object - 1], y, start, end);
    }
  }
  for (let index = 0; index < count; index++) {
    const shape = shapes[index];
    addSide(shape, shape.left, -1, 0, labels, width, height);
    addSide(shape, shape.right, 1, 0, labels, width, height);
    addSide(shape, shape.top, 0, -1, labels, width, height);
    addSide(shape, shape.bottom, 0, 1, labels, width, height);
  }
}

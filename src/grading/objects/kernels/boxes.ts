// Objects as one number a cell, where 0 is the belt.
import { mark, release } from '../../../segmentation/kernels/arena';
import { endOfRun } from '../../../segmentation/kernels/runs';
import { Span, span, zeros } from '../../../segmentation/kernels/span';
import { Window } from '../../planes/kernels/window';

/** ../objects.ts reads these fields in this order. */
@unmanaged
class Box {
  left: i32;
  top: i32;
  right: i32;
  bottom: i32;
  area: i32;
}

/** One byte a cell of the frame, from a plane that covers it. */
export function positiveCells(out: Span<u8>, window: Window, plane: Span<f32>): void {
  for (let y = window.firstY; y < window.endY; y++) {
    const row = plane.from(y * window.width);
    const cells = out.from(window.cellOfRow(y));
    for (let x = window.firstX, end = window.endX; x < end; x++) cells[x] = u8(row[x] > 0);
  }
}

/** By object, from 0 to `count`. */
export function measureBoxes(objects: Span<i32>, width: i32, height: i32, count: i32): Span<Box> {
  const boxes = zeros<Box>(count + 1);
  for (let y = 0; y < height; y++) {
    const row = objects.from(y * width);
    for (let x = 0; x < width; ) {
      const start = x;
      x = endOfRun(row, start, width);
      const box = boxes[row[start]];
      box.left = box.area ? min(box.left, start) : start;
      if (!box.area) box.top = y;
      box.right = max(box.right, x);
      box.bottom = y + 1;
      box.area += x - start;
    }
  }
  return boxes;
}

/** Lowers values to the greatest convex function that is nowhere above them. */
function makeConvex(values: Span<f32>, count: i32): void {
  const corners = span<i32>(count);
  let found = 0;
  for (let i = 0; i < count; i++) {
    for (; found >= 2; found--) {
      const a = corners[found - 2];
      const b = corners[found - 1];
      if ((values[b] - values[a]) * f32(i - a) < (values[i] - values[a]) * f32(b - a)) break;
    }
    corners[found++] = i;
  }
  for (let corner = 1; corner < found; corner++) {
    const a = corners[corner - 1];
    const b = corners[corner];
    for (let i = a + 1; i < b; i++) values[i] = values[a] + ((values[b] - values[a]) * f32(i - a)) / f32(b - a);
  }
}

function paintHull(hulls: Span<i32>, objects: Span<i32>, width: i32, object: i32, box: Box): void {
  const scratch = mark();
  const rows = box.bottom - box.top;
  const lefts = span<f32>(rows);
  const negatedRights = span<f32>(rows);
  for (let y = 0; y < rows; y++) {
    const row = objects.from((box.top + y) * width);
    let left = box.left;
    let right = box.right - 1;
    while (left < box.right && row[left] !== object) left++;
    while (right >= box.left && row[right] !== object) right--;
    lefts[y] = f32(left);
    negatedRights[y] = f32(-right);
  }
  makeConvex(lefts, rows);
  makeConvex(negatedRights, rows);
  for (let y = 0; y < rows; y++) {
    const row = hulls.from((box.top + y) * width);
    for (let x = i32(ceil(lefts[y])), last = i32(floor(-negatedRights[y])); x <= last; x++) row[x] = object;
  }
  release(scratch);
}

/**
 * Drops the objects under `leastArea`, and gives the others their holes and bites: grey mould can look like the belt.
 */
export function completeObjects(
  objects: Span<i32>,
  width: i32,
  height: i32,
  count: i32,
  valid: Span<u8>,
  leastArea: i32,
): void {
  const scratch = mark();
  const cells = width * height;
  const boxes = measureBoxes(objects, width, height, count);
  const hulls = zeros<i32>(cells);
  for (let object = 1; object <= count; object++) {
    if (boxes[object].area >= leastArea) paintHull(hulls, objects, width, object, boxes[object]);
  }
  for (let cell = 0; cell < cells; cell++) {
    if (boxes[objects[cell]].area < leastArea) objects[cell] = 0;
    if (!objects[cell] && valid[cell]) objects[cell] = hulls[cell];
  }
  release(scratch);
}

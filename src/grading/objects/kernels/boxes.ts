// Objects as one number a cell, where 0 is the belt.
import { endOfRun } from '../../../segmentation/kernels/runs';
import { Span, zeros } from '../../../segmentation/kernels/span';

/** ../boxes.ts reads these fields in this order. */
@unmanaged
class Box {
  left: i32;
  top: i32;
  right: i32;
  bottom: i32;
  area: i32;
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

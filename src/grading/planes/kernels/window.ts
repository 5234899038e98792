import { Span } from '../../../segmentation/kernels/span';

/** Where a plane lies on the frame's cells. ../planes.ts writes these fields in this order. */
@unmanaged
export class Window {
  left: i32;
  top: i32;
  width: i32;
  height: i32;
  frameWidth: i32;
  frameHeight: i32;

  /** The plane's first column and row that lie on the frame, and the first past it. */
  @inline get firstX(): i32 {
    return max(0, -this.left);
  }

  @inline get firstY(): i32 {
    return max(0, -this.top);
  }

  @inline get endX(): i32 {
    return min(this.width, this.frameWidth - this.left);
  }

  @inline get endY(): i32 {
    return min(this.height, this.frameHeight - this.top);
  }

  /** The frame's cell under the start of a row of the plane. */
  @inline cellOfRow(y: i32): i32 {
    return (this.top + y) * this.frameWidth + this.left;
  }
}

export function crop(out: Span<f32>, window: Window, source: Span<f32>): void {
  memory.fill(out.addressOf(0), 0xff, usize(window.width * window.height) << 2);
  const first = window.firstX;
  for (let y = window.firstY; y < window.endY; y++) {
    out.from(y * window.width + first).copy(source.from(window.cellOfRow(y) + first), window.endX - first);
  }
}

/** 0 on the object, -1 on other valid cells, and NaN on the rest. */
export function cropMask(out: Span<f32>, window: Window, valid: Span<u8>, objects: Span<i32>, object: i32): void {
  memory.fill(out.addressOf(0), 0xff, usize(window.width * window.height) << 2);
  for (let y = window.firstY; y < window.endY; y++) {
    const row = out.from(y * window.width);
    for (let x = window.firstX, end = window.endX, cell = window.cellOfRow(y) + x; x < end; x++, cell++) {
      if (valid[cell]) row[x] = objects[cell] === object ? 0 : -1;
    }
  }
}

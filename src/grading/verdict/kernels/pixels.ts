// From cells back to pixels. A key is twice a cell's object, plus 1 on a defect.
import { mark, release } from '../../../segmentation/kernels/arena';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

/** In cells: how far an outline moves to meet a border between regions. */
const REACH = 2;

/** 0 for the belt, 2 for sound goods and 3 for a defect. */
// @inline
function kindOf(key: i32): i32 {
  return key > 1 ? 2 | (key & 1) : 0;
}

@unmanaged
class Keys {
  private keys: Span<i32>;
  /** By region: the kind of most of its cells, or -1 for one that has no cell. */
  private kinds: Span<i32>;

  constructor(
    objects: Span<i32>,
    defects: Span<u8>,
    private labels: Span<i32>,
    regionCount: i32,
    private width: i32,
    private height: i32,
  ) {
    const keys = span<i32>(width * height);
    const kinds = span<i32>(regionCount + 1);
    for (let label = 0; label <= regionCount; label++) kinds[label] = -1;
    // Boyer and Moore's vote.
    const leads = zeros<i32>(regionCount + 1);
    for (let cell = 0; cell < width * height; cell++) {
      const label = labels[cell];
      const key = 2 * objects[cell] + defects[cell];
      keys[cell] = key;
      if (!leads[label]) kinds[label] = kindOf(key);
      leads[label] += kinds[label] === kindOf(key) ? 1 : -1;
    }
    this.keys = keys;
    this.kinds = kinds;
  }

  /** The key of a pixel of this region in this cell. */
  @inline of(label: i32, x: i32, y: i32): i32 {
    const key = this.keys[y * this.width + x];
    return kindOf(key) === this.kinds[label] ? key : this.withoutSliver(key, this.kinds[label], x, y);
  }

  /** A cell between an outline and a border that part the same two kinds takes its region's kind. */
  private withoutSliver(key: i32, kind: i32, x: i32, y: i32): i32 {
    let nearest = key;
    let leastDistance = i32.MAX_VALUE;
    let nearBorder = false;
    for (let row = max(y - REACH, 0), lastRow = min(y + REACH, this.height - 1); row <= lastRow; row++) {
      for (let column = max(x - REACH, 0), last = min(x + REACH, this.width - 1); column <= last; column++) {
        const cell = row * this.width + column;
        if (this.kinds[this.labels[cell]] === kindOf(key)) nearBorder = true;
        const distance = abs(row - y) + abs(column - x);
        if (kindOf(this.keys[cell]) !== kind || distance >= leastDistance) continue;
        nearest = this.keys[cell];
        leastDistance = distance;
      }
    }
    return nearBorder ? nearest : key;
  }
}

/**
 * Turns `pixels` from regions' labels into objects, numbered by first appearance, and writes the pixels' defects.
 * Outlines follow the regions' borders where those are near. `numbers` gets each object's new number, or stays 0.
 */
export function paintPixels(
  pixels: Span<i32>,
  pixelDefects: Span<u8>,
  width: i32,
  height: i32,
  numbers: Span<i32>,
  objects: Span<i32>,
  defects: Span<u8>,
  labels: Span<i32>,
  regionCount: i32,
): void {
  const scratch = mark();
  const keys = new Keys(objects, defects, labels, regionCount, (width + 1) >> 1, (height + 1) >> 1);
  let count = 0;
  for (let y = 0, pixel = 0; y < height; y++) {
    let label = 0;
    let key = 0;
    for (let x = 0; x < width; x++, pixel++) {
      if (!(x & 1) || pixels[pixel] !== label) {
        label = pixels[pixel];
        key = label ? keys.of(label, x >> 1, y >> 1) : 0;
        if (key > 1 && !numbers[key >> 1]) numbers[key >> 1] = ++count;
      }
      pixels[pixel] = numbers[key >> 1];
      pixelDefects[pixel] = u8(key & 1);
    }
  }
  release(scratch);
}

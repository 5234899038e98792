// From cells back to pixels. A key is twice a cell's object, plus 1 on a defect.
import { mark, release } from '../../../segmentation/kernels/arena';
import { endOfRun, fillRun } from '../../../segmentation/kernels/runs';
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
  /** By cell, with `REACH` more on each side: a bit for its own kind, and one of the upper four for its region's. */
  private kindBits: Span<u8>;

  constructor(
    objects: Span<i32>,
    defects: Span<u8>,
    labels: Span<i32>,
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
    const kindBits = zeros<u8>(i64(width + 2 * REACH) * (height + 2 * REACH));
    for (let y = 0, cell = 0; y < height; y++) {
      const row = kindBits.from((y + REACH) * (width + 2 * REACH) + REACH);
      for (let x = 0; x < width; x++, cell++) row[x] = (1 << u8(kindOf(keys[cell]))) | (16 << u8(kinds[labels[cell]]));
    }
    this.kindBits = kindBits;
    this.keys = keys;
    this.kinds = kinds;
  }

  /** The key of a pixel of this region in this cell. */
  @inline of(label: i32, x: i32, y: i32): i32 {
    const key = this.keys[y * this.width + x];
    const kind = this.kinds[label];
    return kindOf(key) !== kind && this.isSliver(kindOf(key), kind, x, y) ? this.nearestOf(kind, x, y) : key;
  }

  /** How far along its row the cells give this region the key that this one does. */
  @inline endOfSame(label: i32, x: i32, y: i32, limit: i32): i32 {
    const row = this.keys.from(y * this.width);
    return kindOf(row[x]) === this.kinds[label] ? endOfRun(row, x, limit) : x + 1;
  }

  /** A cell between an outline and a border that part the same two kinds takes its region's kind. */
  @inline private isSliver(own: i32, ofRegion: i32, x: i32, y: i32): bool {
    const pitch = this.width + 2 * REACH;
    let bytes: u64 = 0;
    for (let row = y; row <= y + 2 * REACH; row++) bytes |= load<u64>(this.kindBits.addressOf(row * pitch + x));
    // The lowest bit of each byte within reach.
    const each = (u64.MAX_VALUE / 255) >> (8 * (7 - 2 * REACH));
    return ofRegion >= 0 && (bytes & (each << ofRegion)) !== 0 && (bytes & (each << (4 + own))) !== 0;
  }

  private nearestOf(kind: i32, x: i32, y: i32): i32 {
    let nearest = 0;
    let leastDistance = i32.MAX_VALUE;
    for (let row = max(y - REACH, 0), lastRow = min(y + REACH, this.height - 1); row <= lastRow; row++) {
      for (let column = max(x - REACH, 0), last = min(x + REACH, this.width - 1); column <= last; column++) {
        const key = this.keys[row * this.width + column];
        const distance = abs(row - y) + abs(column - x);
        if (kindOf(key) !== kind || distance >= leastDistance) continue;
        nearest = key;
        leastDistance = distance;
      }
    }
    return nearest;
  }
}

/** The region of each cell's first valid pixel. */
function labelsOfCells(pixels: Span<i32>, width: i32, height: i32): Span<i32> {
  const labels = span<i32>(((width + 1) >> 1) * ((height + 1) >> 1));
  for (let y = 0, cell = 0; y < height; y += 2) {
    const top = pixels.from(y * width);
    const bottom = pixels.from(min(y + 1, height - 1) * width);
    for (let x = 0; x < width; x += 2, cell++) {
      const next = min(x + 1, width - 1);
      labels[cell] = top[x] || top[next] || bottom[x] || bottom[next];
    }
  }
  return labels;
}

/**
 * Turns `pixels` from regions' labels into objects, numbered by first appearance, with `defectBit` set on defects.
 * Outlines follow the regions' borders where those are near. `numbers` gets each object's new number, or stays 0.
 */
export function paintPixels(
  pixels: Span<i32>,
  defectBit: i32,
  width: i32,
  height: i32,
  numbers: Span<i32>,
  objects: Span<i32>,
  defects: Span<u8>,
  regionCount: i32,
): void {
  const scratch = mark();
  const keys = new Keys(
    objects,
    defects,
    labelsOfCells(pixels, width, height),
    regionCount,
    (width + 1) >> 1,
    (height + 1) >> 1,
  );
  let count = 0;
  for (let y = 0; y < height; y++) {
    const row = pixels.from(y * width);
    for (let x = 0; x < width; ) {
      const label = row[x];
      const runEnd = endOfRun(row, x, width);
      if (!label) x = runEnd;
      while (x < runEnd) {
        const key = keys.of(label, x >> 1, y >> 1);
        const end = min(2 * keys.endOfSame(label, x >> 1, y >> 1, (runEnd + 1) >> 1), runEnd);
        if (key > 1 && !numbers[key >> 1]) numbers[key >> 1] = ++count;
        fillRun(row, x, end, numbers[key >> 1] + (key & 1) * defectBit);
        x = end;
      }
    }
  }
  release(scratch);
}

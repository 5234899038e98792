import { mark, release } from '../arena';
import { Frame } from '../frame';
import { Partition } from '../partition';
import { laneMax, Spectrum } from '../simd';
import { Span, span } from '../span';
import { Patches } from './patches';

/** Means are alike when they differ by at most this in every band, so that a difference in a single band counts. */
const ALIKE: f32 = 12;

/** The frame is a grid of quadtrees, each 16 pixels wide, so that any size fits and each stays in the cache. */
const TOP_LEVEL = 4;
const ROOT_SIDE = 1 << TOP_LEVEL;
const BLOCK_COUNT = (4 * ROOT_SIDE * ROOT_SIDE - 1) / 3;

/** A block's index among those of one root. Level 0 is single pixels, and `x` and `y` count blocks of the level. */
// @inline
function blockAt(level: i32, x: i32, y: i32): i32 {
  const side = ROOT_SIDE >> level;
  return BLOCK_COUNT - (4 * side * side - 1) / 3 + y * side + x;
}

@unmanaged
class Quadtree {
  private vectors: i32;
  private blockMeans: Spectrum;
  private isHomogeneous: Span<bool> = span<bool>(BLOCK_COUNT);
  private rootX: i32 = 0;
  private rootY: i32 = 0;

  constructor(
    private frame: Frame,
    private labels: Span<i32>,
    private patches: Patches,
  ) {
    this.vectors = frame.vectors;
    this.blockMeans = frame.spectra(BLOCK_COUNT);
  }

  addRoot(x: i32, y: i32): void {
    this.rootX = x;
    this.rootY = y;
    this.readPixels();
    for (let level = 1; level <= TOP_LEVEL; level++) this.testLevel(level);
    this.split(TOP_LEVEL, 0, 0);
  }

  private readPixels(): void {
    const frame = this.frame;
    const columns = min(ROOT_SIDE, frame.width - this.rootX);
    const rows = min(ROOT_SIDE, frame.height - this.rootY);
    const inFrame = i8x16.lt_s(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), i8x16.splat(i8(columns)));
    const rowFlags = this.isHomogeneous.as<v128>();
    for (let y = 0; y < rows; y++) {
      const first = (this.rootY + y) * frame.width + this.rootX;
      frame.read(first, columns, this.meanOf(blockAt(0, 0, y)));
      rowFlags[y] = v128.and(v128.load(frame.valid.addressOf(first)), inFrame);
    }
    for (let y = rows; y < ROOT_SIDE; y++) rowFlags[y] = i8x16.splat(0);
  }

  /** A block is homogeneous when its four quarters are, and their means are alike. */
  private testLevel(level: i32): void {
    const side = ROOT_SIDE >> level;
    const vectors = this.vectors;
    const flags = this.isHomogeneous;
    for (let y = 0; y < side; y++) {
      for (let x = 0; x < side; x++) {
        const upper = blockAt(level - 1, 2 * x, 2 * y);
        const lower = upper + 2 * side;
        const block = blockAt(level, x, y);
        flags[block] = false;
        if (!(flags[upper] & flags[upper + 1] & flags[lower] & flags[lower + 1])) continue;
        const top = this.meanOf(upper);
        const bottom = this.meanOf(lower);
        const mean = this.meanOf(block);
        let range = f32x4.splat(0);
        for (let v = 0; v < vectors; v++) {
          const a = top[v];
          const b = top[v + vectors];
          const c = bottom[v];
          const d = bottom[v + vectors];
          const highest = f32x4.pmax(f32x4.pmax(a, b), f32x4.pmax(c, d));
          range = f32x4.pmax(range, f32x4.sub(highest, f32x4.pmin(f32x4.pmin(a, b), f32x4.pmin(c, d))));
          mean[v] = f32x4.mul(f32x4.add(f32x4.add(a, b), f32x4.add(c, d)), f32x4.splat(0.25));
        }
        flags[block] = laneMax(range) <= ALIKE;
      }
    }
  }

  /** In this order, the pixels left of a leaf and above it already have their patch. */
  private split(level: i32, x: i32, y: i32): void {
    const block = blockAt(level, x, y);
    if (this.isHomogeneous[block]) {
      this.addLeaf(this.rootX + (x << level), this.rootY + (y << level), 1 << level, this.meanOf(block));
    } else if (level > 0) {
      for (let quarter = 0; quarter < 4; quarter++)
        this.split(level - 1, 2 * x + (quarter & 1), 2 * y + (quarter >> 1));
    } else if (this.rootX + x < this.frame.width && this.rootY + y < this.frame.height) {
      this.labels[(this.rootY + y) * this.frame.width + this.rootX + x] = 0;
    }
  }

  /** A leaf joins the more alike of the patches to its left and above, and they join too if all three are alike. */
  @inline private addLeaf(x: i32, y: i32, side: i32, mean: Spectrum): void {
    const width = this.frame.width;
    const labels = this.labels.from(y * width + x);
    const patches = this.patches;
    const left = x > 0 ? patches.rootOf(labels[-1]) : 0;
    const above = y > 0 ? patches.rootOf(labels[-width]) : 0;
    const leftGap = left ? this.gap(patches.meanOf(left), mean) : f32.MAX_VALUE;
    const aboveGap = above && above !== left ? this.gap(patches.meanOf(above), mean) : f32.MAX_VALUE;
    let home = leftGap <= aboveGap ? left : above;
    if (leftGap > ALIKE && aboveGap > ALIKE) home = patches.add(mean, side * side);
    else patches.absorb(home, mean, side * side);
    if (leftGap <= ALIKE && aboveGap <= ALIKE && this.gap(patches.meanOf(left), patches.meanOf(above)) <= ALIKE)
      patches.join(home, left + above - home);
    for (let row = 0; row < side; row++)
      for (let column = 0; column < side; column++) labels[row * width + column] = home;
  }

  @inline private gap(a: Spectrum, b: Spectrum): f32 {
    let largest = f32x4.abs(f32x4.sub(a[0], b[0]));
    for (let v = 1, end = this.vectors; v < end; v++) largest = f32x4.pmax(largest, f32x4.abs(f32x4.sub(a[v], b[v])));
    return laneMax(largest);
  }

  @inline private meanOf(block: i32): Spectrum {
    return this.blockMeans.from(block * this.vectors);
  }
}

/** The paper's first merging: blocks are split until they are homogeneous, and alike neighbouring leaves merge. */
export function splitAndMerge(partition: Partition): void {
  const frame = partition.frame;
  const scratch = mark();
  const patches = new Patches(frame, (ROOT_SIDE + 1) * frame.width);
  const quadtree = new Quadtree(frame, partition.labels, patches);
  for (let y = 0; y < frame.height; y += ROOT_SIDE) {
    if (y > 0) patches.closeAllBut(partition.labels.from((y - 1) * frame.width), frame.width);
    for (let x = 0; x < frame.width; x += ROOT_SIDE) quadtree.addRoot(x, y);
  }
  patches.number(partition);
  release(scratch);
}

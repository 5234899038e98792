import { Frame } from '../frame';
import { Partition } from '../partition';
import { Pool } from '../pool';
import { blend, copyVectors, Spectrum } from '../simd';
import { Span, span } from '../span';

/** Leaves of the quadtree that have merged so far. */
@unmanaged
class Patch {
  /** The patch that it merged into, or itself. */
  parent: i32;
  area: i32;
  /** Until the end, -1, or 0 while `closeAllBut` spares it. */
  label: i32;
  mean: Spectrum;
}

/** Patch 0 stands for invalid pixels. Only those that can still grow keep a mean: a noisy cube has one for every other pixel. */
@unmanaged
export class Patches {
  private all: Span<Patch>;
  private count: i32 = 0;
  private means: Pool;
  private vectors: i32;
  /** Those with a mean. */
  private open: Span<i32>;
  private openCount: i32 = 0;

  constructor(frame: Frame, mostOpen: i32) {
    const all = span<Patch>(frame.pixelCount + 1);
    all.clear(1);
    this.all = all;
    this.means = new Pool(16 * frame.vectors);
    this.vectors = frame.vectors;
    this.open = span<i32>(mostOpen);
  }

  @inline meanOf(index: i32): Spectrum {
    return this.all[index].mean;
  }

  @inline rootOf(index: i32): i32 {
    const all = this.all;
    while (all[index].parent !== index) index = all[index].parent = all[all[index].parent].parent;
    return index;
  }

  @inline add(mean: Spectrum, area: i32): i32 {
    const patch = this.all[++this.count];
    patch.parent = this.count;
    patch.area = area;
    patch.label = -1;
    patch.mean = changetype<Spectrum>(this.means.take());
    copyVectors(patch.mean, mean, this.vectors);
    return (this.open[this.openCount++] = this.count);
  }

  @inline absorb(index: i32, mean: Spectrum, area: i32): void {
    const patch = this.all[index];
    patch.area += area;
    blend(patch.mean, mean, f32(area) / f32(patch.area), this.vectors);
  }

  @inline join(kept: i32, absorbed: i32): void {
    this.absorb(kept, this.meanOf(absorbed), this.all[absorbed].area);
    this.all[absorbed].parent = kept;
  }

  /** Gives back the means of the patches that do not reach a row of pixels. */
  closeAllBut(row: Span<i32>, width: i32): void {
    for (let x = 0; x < width; x++) this.all[this.rootOf(row[x])].label = 0;
    const openCount = this.openCount;
    this.openCount = 0;
    for (let i = 0; i < openCount; i++) {
      const patch = this.all[this.open[i]];
      if (patch.label === 0) this.open[this.openCount++] = this.open[i];
      else this.means.give(patch.mean.addressOf(0));
      patch.label = -1;
    }
  }

  /** Turns each pixel's patch into a label. */
  number(partition: Partition): void {
    const labels = partition.labels;
    let count = 0;
    for (let pixel = 0, end = partition.frame.pixelCount; pixel < end; pixel++) {
      const patch = this.all[labels[pixel]];
      if (patch.label < 0) {
        const root = this.all[this.rootOf(labels[pixel])];
        if (root.label < 0) root.label = ++count;
        patch.label = root.label;
      }
      labels[pixel] = patch.label;
    }
    partition.count = count;
  }
}

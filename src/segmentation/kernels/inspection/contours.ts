// Where an edge is soft, a border wanders with the noise. Here each pixel on a border goes to the region that most
// of the pixels like it nearby belong to. Unlike pixels have next to no vote, so corners and cracks stay.
import { Joins, Partition } from '../partition';
import { laneSum, laneSums, square } from '../simd';
import { Span, span, zeros } from '../span';
import { InspectionStart } from './start';

/** After a pass over all borders, the pixels beside those that moved vote again, this many times. */
const LATER_ROUNDS = 2;
/** The voters are the four pixels beside it, and those an odd number of rows and of columns away, up to this. */
const RADIUS = 3;
const VOTERS = 20;
/** A pixel whose features lie at this squared distance has half a vote. */
const TOLERANCE: f32 = 36;

@unmanaged
class Smoother {
  private areas: Span<i32>;
  /** The pixels that have moved, in order. */
  private moved: Span<i32>;
  private movedCount: i32 = 0;
  private voters: Span<i32> = span<i32>(VOTERS);

  constructor(
    private partition: Partition,
    private features: Span<v128>,
    private minArea: f32,
  ) {
    this.moved = span<i32>(partition.frame.pixelCount);
    this.areas = zeros<i32>(partition.count + 1);
    const width = partition.frame.width;
    this.voters.as<v128>()[0] = i32x4(-1, 1, -width, width);
    for (let row = 0; row < 4; row++) {
      this.voters.as<v128>()[1 + row] = i32x4.add(i32x4(-3, -1, 1, 3), i32x4.splat((2 * row - RADIUS) * width));
    }
    for (let start = 0, end = 0, limit = partition.frame.pixelCount; start < limit; start = end) {
      end = partition.runEnd(start, limit);
      this.areas[partition.labels[start]] += end - start;
    }
  }

  smooth(): void {
    const frame = this.partition.frame;
    this.voteOnAllBorders();
    for (let round = 0, next = 0; round < LATER_ROUNDS; round++) {
      for (const end = this.movedCount; next < end; next++) {
        for (let side = 0; side < 4; side++) {
          const pixel = this.moved[next] + this.voters[side];
          const x = pixel % frame.width;
          const y = pixel / frame.width;
          if (min(min(x, y), min(frame.width - 1 - x, frame.height - 1 - y)) >= RADIUS) this.vote(pixel);
        }
      }
    }
  }

  private voteOnAllBorders(): void {
    const width = this.partition.frame.width;
    const labels = this.partition.labels;
    for (let y = RADIUS; y < this.partition.frame.height - RADIUS; y++) {
      for (let block = y * width + RADIUS, end = (y + 1) * width - RADIUS; block < end; block += 4) {
        const here = v128.load(labels.addressOf(block));
        const beside = v128.and(
          i32x4.eq(here, v128.load(labels.addressOf(block - 1))),
          i32x4.eq(here, v128.load(labels.addressOf(block + 1))),
        );
        const aboveAndBelow = v128.and(
          i32x4.eq(here, v128.load(labels.addressOf(block - width))),
          i32x4.eq(here, v128.load(labels.addressOf(block + width))),
        );
        for (let onBorder = i32x4.bitmask(v128.and(beside, aboveAndBelow)) ^ 15; onBorder; onBorder &= onBorder - 1) {
          if (block + ctz(onBorder) < end) this.vote(block + ctz(onBorder));
        }
      }
    }
  }

  private vote(pixel: i32): void {
    const width = this.partition.frame.width;
    const labels = this.partition.labels;
    const own = labels[pixel];
    let other = labels[pixel - 1];
    if (other === own) other = labels[pixel - width];
    if (other === own) other = labels[pixel + 1];
    if (other === own) other = labels[pixel + width];
    if (other === own || !own || !other || f32(this.areas[own]) <= this.minArea) return;

    const features = this.features;
    const voters = this.voters;
    const here = features[pixel];
    let leads = f32x4.splat(0);
    for (let i = 0; i < VOTERS; i += 4) {
      const a = pixel + voters[i];
      const b = pixel + voters[i + 1];
      const c = pixel + voters[i + 2];
      const d = pixel + voters[i + 3];
      const distances = laneSums(
        square(f32x4.sub(features[a], here)),
        square(f32x4.sub(features[b], here)),
        square(f32x4.sub(features[c], here)),
        square(f32x4.sub(features[d], here)),
      );
      const owners = i32x4(labels[a], labels[b], labels[c], labels[d]);
      const sides = i32x4.sub(i32x4.eq(owners, i32x4.splat(own)), i32x4.eq(owners, i32x4.splat(other)));
      leads = f32x4.add(leads, f32x4.div(f32x4.convert_i32x4_s(sides), f32x4.add(distances, f32x4.splat(TOLERANCE))));
    }
    // The pixel itself votes to stay.
    const lead = laneSum(leads) - 1 / TOLERANCE;
    if (lead <= 0 || !this.canLeave(pixel)) return;
    labels[pixel] = other;
    if (this.movedCount < this.partition.frame.pixelCount) this.moved[this.movedCount++] = pixel;
    this.areas[own]--;
    this.areas[other]++;
  }

  /** Whether its region's pixels beside it stay connected through the eight around it. */
  private canLeave(pixel: i32): bool {
    const labels = this.partition.labels;
    const own = labels[pixel];
    let groups = 0;
    for (let turn = 0, side = 1, nextSide = this.partition.frame.width; turn < 4; turn++) {
      const goesOn = labels[pixel + side + nextSide] === own && labels[pixel + nextSide] === own;
      groups += i32(labels[pixel + side] === own && !goesOn);
      const opposite = -side;
      side = nextSide;
      nextSide = opposite;
    }
    return groups === 1;
  }
}

/** Keeps every region, connected. Gives the new labels, since the order in which regions first appear may change. */
export function smoothContours(start: InspectionStart, partition: Partition, minArea: f32): Span<i32> {
  new Smoother(partition, start.maps.features, minArea).smooth();

  const order = new Joins(partition.count);
  const newLabels = order.newLabels;
  newLabels.clear(partition.count + 1);
  let isReordered = false;
  for (let pixel = 0, count = 0, end = partition.frame.pixelCount; pixel < end; pixel = partition.runEnd(pixel, end)) {
    const label = partition.labels[pixel];
    if (!label || newLabels[label]) continue;
    newLabels[label] = ++count;
    isReordered = isReordered || count !== label;
  }
  if (isReordered) partition.relabel(partition, order);
  return newLabels;
}

// Where an edge is soft, a border wanders with the noise. Here each pixel on a border goes to the region that most
// of the pixels like it nearby belong to. Unlike pixels have next to no vote, so corners and cracks stay.
import { Joins, Partition } from '../partition';
import { laneSum, laneSums, square } from '../simd';
import { Span, span, zeros } from '../span';
import { InspectionStart } from './start';

const PASSES = 3;
/** The voters are the four pixels beside it, and those an odd number of rows and of columns away, up to this. */
const RADIUS = 3;
const VOTERS = 20;
/** A pixel that differs by this many times the frame's grain has half a vote. */
const LIKENESS_IN_GRAINS: f32 = 2;
const LIKENESS_FLOOR: f32 = 1;

@unmanaged
class Smoother {
  private areas: Span<i32>;
  private tolerance: f32;
  private voters: Span<i32> = span<i32>(VOTERS);

  constructor(
    private partition: Partition,
    private features: Span<v128>,
    grain: f32,
    private minArea: f32,
  ) {
    const likeness = LIKENESS_IN_GRAINS * grain + LIKENESS_FLOOR;
    this.tolerance = likeness * likeness;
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

  pass(): void {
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
    let rival = labels[pixel - 1];
    if (rival === own) rival = labels[pixel - width];
    if (rival === own) rival = labels[pixel + 1];
    if (rival === own) rival = labels[pixel + width];
    if (rival === own || !own || !rival || f32(this.areas[own]) <= this.minArea) return;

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
      const parties = i32x4(labels[a], labels[b], labels[c], labels[d]);
      const sides = i32x4.sub(i32x4.eq(parties, i32x4.splat(own)), i32x4.eq(parties, i32x4.splat(rival)));
      leads = f32x4.add(
        leads,
        f32x4.div(f32x4.convert_i32x4_s(sides), f32x4.add(distances, f32x4.splat(this.tolerance))),
      );
    }
    // The pixel itself votes to stay.
    const lead = laneSum(leads) - 1 / this.tolerance;
    if (lead <= 0 || !this.canLeave(pixel)) return;
    labels[pixel] = rival;
    this.areas[own]--;
    this.areas[rival]++;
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
  const smoother = new Smoother(partition, start.maps.features, start.grain, minArea);
  for (let pass = 0; pass < PASSES; pass++) smoother.pass();

  const order = new Joins(partition.count);
  const newLabels = order.newLabels;
  newLabels.clear(partition.count + 1);
  for (let pixel = 0, count = 0, end = partition.frame.pixelCount; pixel < end; pixel = partition.runEnd(pixel, end)) {
    const label = partition.labels[pixel];
    if (label && !newLabels[label]) newLabels[label] = ++count;
  }
  partition.relabel(partition, order);
  return newLabels;
}

// How far a node of the tree stands out. Its contrast is set against what the same outline finds when it is laid
// on the surround, so pores, streaks and grain of the node's own size and direction count against it.
import { laneMax, laneSum, square, swapHalves, swapPairs } from '../simd';
import { Span, span } from '../span';
import { Family } from './family';
import { norm, times, toneOf } from './features';
import { Shape } from './shape';
import { InspectionStart } from './start';

/** About how many pairs of pixels span the outline, and the most that may. */
const PAIRS: f32 = 32;
const MOST_PAIRS = 96;
const FEWEST_SAMPLES = 4;
/** How far a pair reaches in and out of the outline, in pixels. A share of the node's thickness is added to both. */
const REACH_IN: f32 = 1;
const REACH_OUT: f32 = 3.25;
/** A spot differs on every side, so its contrast is what all but this share of its outline has. */
const WEAK_SHARE: f32 = 0.25;

/** The outline is laid at this many places on a sunflower spiral. */
const PLACES = 24;
/**
 * On a small object most places meet its outline, and in a crowd most meet other spots. So the surround counts for no more than
 * this many times what its calmest tenth finds.
 */
const MOST_OVER_CALMEST: f32 = 6;
const NEAREST_PLACE: f32 = 5.5;
const NEAREST_PLACE_SHARE: f32 = 2;
/** How much the squared radius grows from place to place. */
const SPIRAL_GROWTH: f32 = 4.0 / 3;
const GOLDEN_COS: f32 = -0.7373689;
const GOLDEN_SIN: f32 = 0.6754903;

/** The value that this share of a few values lie below. Counting needs no branch, and so is quicker than sorting. */
function quantile(values: Span<f32>, count: i32, share: f32): f32 {
  const rank = i32x4.splat(i32(share * f32(count)));
  v128.store(values.addressOf(count), f32x4.splat(Infinity));
  let highest = f32x4.splat(-Infinity);
  for (let first = 0; first < count; first += 4) {
    const four = v128.load(values.addressOf(first));
    let below = i32x4.splat(0);
    for (let i = 0; i < count; i++) below = i32x4.sub(below, f32x4.lt(v128.load32_splat(values.addressOf(i)), four));
    highest = f32x4.pmax(highest, v128.bitselect(four, highest, i32x4.le_s(below, rank)));
  }
  return laneMax(highest);
}

@unmanaged
export class Probe {
  /** What most of the outline has. */
  contrast: f32 = 0;
  /** That as a share of the outline's root mean square: near 1 for a spot, and low beside an edge. */
  evenness: f32 = 0;
  /** Tone's part in the contrast, from -1 where the node is only darker to 1 where it is only lighter. */
  lightness: f32 = 0;
  /** The mean tone just outside the outline. */
  surroundTone: f32 = 0;
  /** Of the mean contrast, at unit length. */
  private direction: v128 = f32x4.splat(0);
  private node: i32 = 0;
  private pairCount: i32 = 0;
  /** Around all pairs, as `Shape.box` is. */
  private box: v128 = i32x4.splat(0);
  /** x and y inside, then x and y outside. */
  private pairs: Span<v128> = span<v128>(MOST_PAIRS);
  /** The same, as a pixel inside and one outside. */
  private pixels: Span<i32> = span<i32>(2 * MOST_PAIRS);
  /** The contrasts of the pairs, or of the places. */
  private samples: Span<f32> = span<f32>(MOST_PAIRS + 4);

  constructor(
    private start: InspectionStart,
    private family: Family,
  ) {}

  /** Sets the public fields, or gives false where the node has no contrast to speak of. A softer edge needs a longer reach. */
  measure(node: i32, reachShare: f32): bool {
    const shape = this.start.shapes[node];
    this.node = node;
    this.pairCount = 0;
    this.box = shape.box;
    this.spanOutline(shape, reachShare * shape.thickness, true);
    this.spanOutline(shape, reachShare * shape.thickness, false);
    if (this.pairCount < FEWEST_SAMPLES) return false;

    let sum = f32x4.splat(0);
    for (let i = 0; i < this.pairCount; i++) sum = f32x4.add(sum, this.differenceOf(i));
    if (norm(sum) === 0) return false;
    const direction = times(sum, 1 / norm(sum));
    let squares: f32 = 0;
    let tones: f32 = 0;
    for (let i = 0; i < this.pairCount; i++) {
      const difference = this.differenceOf(i);
      squares += laneSum(square(difference));
      tones += toneOf(this.start.maps.smooth[this.pixels[2 * i + 1]]);
      this.samples[i] = laneSum(f32x4.mul(difference, direction));
    }
    this.contrast = quantile(this.samples, this.pairCount, WEAK_SHARE);
    if (this.contrast <= 0) return false;
    this.evenness = this.contrast / sqrt<f32>(squares / f32(this.pairCount));
    this.lightness = toneOf(direction);
    this.surroundTone = tones / f32(this.pairCount);
    this.direction = direction;
    return true;
  }

  /** The median contrast that the outline last measured finds nearby. `calm` is the least that any place is taken to find. */
  contrastAround(calm: f32): f32 {
    const shape = this.start.shapes[this.node];
    const nearestPlace = NEAREST_PLACE + NEAREST_PLACE_SHARE * shape.thickness;
    let cos: f32 = 1;
    let sin: f32 = 0;
    let count = 0;
    for (let place = 0; place < PLACES; place++) {
      const radius = nearestPlace * sqrt<f32>(1 + SPIRAL_GROWTH * f32(place));
      const shift = i32x4.trunc_sat_f32x4_s(f32x4.nearest(times(f32x4(cos, sin, cos, sin), radius)));
      const contrast = this.contrastAt(shift);
      this.samples[count] = contrast;
      count += i32(contrast >= 0);
      const turned = cos * GOLDEN_COS - sin * GOLDEN_SIN;
      sin = sin * GOLDEN_COS + cos * GOLDEN_SIN;
      cos = turned;
    }
    if (count < FEWEST_SAMPLES) return Infinity;
    return min(quantile(this.samples, count, 0.5), MOST_OVER_CALMEST * (calm + quantile(this.samples, count, 0.1)));
  }

  /** What the outline finds at a shift, or -1 unless most of it lies in the surround there. */
  @inline private contrastAt(shift: v128): f32 {
    const frame = this.start.partition.frame;
    const pairs = this.pairs;
    const pairCount = this.pairCount;
    const offset = i32x4.extract_lane(shift, 1) * frame.width + i32x4.extract_lane(shift, 0);
    const smooth = this.start.maps.smooth.from(offset);
    const pixels = this.pixels;
    const size = i32x4(frame.width, frame.height, frame.width, frame.height);
    // Only a pixel in this box needs a look at its label: that of the node, or of all where some are invalid.
    const box =
      frame.validCount === frame.pixelCount
        ? this.start.shapes[this.node].box
        : i32x4(0, 0, -frame.width, -frame.height);
    const low = v128.shuffle<f64>(box, box, 0, 0);
    const extent = i32x4.sub(i32x4.neg(v128.shuffle<f64>(box, box, 1, 1)), low);
    let sum = f32x4.splat(0);
    let count = this.isClearAt(shift, box) ? pairCount : 0;
    for (let i = 0; i < count; i++) sum = f32x4.add(sum, f32x4.sub(smooth[pixels[2 * i]], smooth[pixels[2 * i + 1]]));
    for (let i = count; i < pairCount; i++) {
      const pair = i32x4.add(pairs[i], shift);
      if (!i32x4.all_true(i32x4.lt_u(pair, size))) continue;
      const inside = pixels[2 * i];
      const outside = pixels[2 * i + 1];
      const within = i32x4.le_u(i32x4.sub(pair, low), extent);
      const isEitherInBox = v128.any_true(v128.and(within, swapPairs(within)));
      if (isEitherInBox && !(this.isSurroundAt(inside + offset) && this.isSurroundAt(outside + offset))) continue;
      sum = f32x4.add(sum, f32x4.sub(smooth[inside], smooth[outside]));
      count++;
    }
    return 2 * count < pairCount ? -1 : abs<f32>(laneSum(f32x4.mul(sum, this.direction))) / f32(count);
  }

  /** Whether all pairs lie in the frame and outside a box at this shift, so that none needs a check. */
  @inline private isClearAt(shift: v128, avoided: v128): bool {
    const frame = this.start.partition.frame;
    const box = i32x4.add(this.box, i32x4.mul(shift, i32x4(1, 1, -1, -1)));
    const isInFrame = i32x4.all_true(i32x4.ge_s(box, i32x4(0, 0, 1 - frame.width, 1 - frame.height)));
    return isInFrame && v128.any_true(i32x4.gt_s(i32x4.add(box, swapHalves(avoided)), i32x4.splat(0)));
  }

  /** Adds a pair at both ends of each run of the node's pixels, on evenly spaced rows or columns. */
  private spanOutline(shape: Shape, reach: f32, alongRows: bool): void {
    const width = this.start.partition.frame.width;
    const box = alongRows ? shape.box : v128.shuffle<i32>(shape.box, shape.box, 1, 0, 3, 2);
    const last = -i32x4.extract_lane(box, 2);
    const stride = alongRows ? 1 : width;
    const spacing = max(1, i32((shape.perimeter + shape.rim) / PAIRS));
    const reachIn = i32(REACH_IN + reach);
    const reachOut = i32(REACH_OUT + reach);
    for (let line = i32x4.extract_lane(box, 1) + spacing / 2; line <= -i32x4.extract_lane(box, 3); line += spacing) {
      const labels = this.start.partition.labels.from(alongRows ? line * width : line);
      for (let from = i32x4.extract_lane(box, 0); from <= last; from++) {
        if (!this.family.holds(this.node, labels[from * stride])) continue;
        let to = from;
        while (to < last && this.family.holds(this.node, labels[(to + 1) * stride])) to++;
        const depth = min(reachIn, (to - from) / 2);
        this.addPair(i32x4(from + depth, line, from - reachOut, line), alongRows);
        this.addPair(i32x4(to - depth, line, to + reachOut, line), alongRows);
        from = to;
      }
    }
  }

  private addPair(along: v128, alongRows: bool): void {
    const pair = alongRows ? along : v128.shuffle<i32>(along, along, 1, 0, 3, 2);
    const frame = this.start.partition.frame;
    const x = i32x4.extract_lane(pair, 2);
    const y = i32x4.extract_lane(pair, 3);
    if (this.pairCount === MOST_PAIRS || u32(x) >= u32(frame.width) || u32(y) >= u32(frame.height)) return;
    if (!this.isSurroundAt(y * frame.width + x)) return;
    this.pixels[2 * this.pairCount] = i32x4.extract_lane(pair, 1) * frame.width + i32x4.extract_lane(pair, 0);
    this.pixels[2 * this.pairCount + 1] = y * frame.width + x;
    this.pairs[this.pairCount++] = pair;
    this.box = i32x4.min_s(this.box, i32x4(x, y, -x, -y));
  }

  @inline private isSurroundAt(pixel: i32): bool {
    const label = this.start.partition.labels[pixel];
    return label !== 0 && !this.family.holds(this.node, label);
  }

  @inline private differenceOf(pair: i32): v128 {
    const smooth = this.start.maps.smooth;
    return f32x4.sub(smooth[this.pixels[2 * pair]], smooth[this.pixels[2 * pair + 1]]);
  }
}

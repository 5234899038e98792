import { copyVectors, laneSum, Spectrum, sameVectors, scramble } from '../simd';
import { Span, span } from '../span';

const MOST_VECTORS = 1 << 14;
/** A float would count no further. */
const MOST_WEIGHT: f32 = 16777216;

/** Pixels, each value once, with how often it came. */
@unmanaged
export class Repeats {
  count: i32 = 0;
  pixels: Spectrum;
  weights: Span<f32>;
  private capacity: i32;
  /** By hash, the latest pixel that had it. */
  private latest: Span<u16>;

  constructor(private vectors: i32) {
    this.capacity = max(1, MOST_VECTORS / vectors);
    this.pixels = span<v128>(max(MOST_VECTORS, vectors));
    this.weights = span<f32>(MOST_VECTORS);
    this.latest = span<u16>(MOST_VECTORS);
  }

  reset(): void {
    this.count = 0;
    this.latest.clear(MOST_VECTORS);
  }

  /** Gives whether there is room for another. */
  @inline add(pixel: Spectrum): bool {
    const vectors = this.vectors;
    const bands = pixel.as<u32>();
    const hash = scramble(scramble(bands[0] + 3 * scramble(bands[1])) + reinterpret<u32>(laneSum(pixel[vectors - 1])));
    const known = i32(this.latest[hash % MOST_VECTORS]);
    if (known < this.count && sameVectors(this.pixels.from(known * vectors), pixel, vectors))
      return ++this.weights[known] < MOST_WEIGHT;
    this.latest[hash % MOST_VECTORS] = u16(this.count);
    copyVectors(this.pixels.from(this.count * vectors), pixel, vectors);
    this.weights[this.count] = 1;
    return ++this.count < this.capacity;
  }
}

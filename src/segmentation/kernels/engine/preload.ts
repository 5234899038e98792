import { Span, span } from '../span';
import { Adjacency } from './adjacency';
import { LOOK_AHEAD, Offer } from './queue';

/** Below this, a graph stays in the cache by itself. */
const LARGE_GRAPH = 100_000;
const LINKS_READ = 12;

/**
 * Merges in order of cost jump about the frame, and each would wait for memory a dozen times, one wait after another.
 * So the queue's next offers have their regions read beforehand, in plain loops whose waits overlap.
 */
@unmanaged
export class Preloader {
  private labels: Span<i32> = span<i32>(2 * LOOK_AHEAD * (1 + LINKS_READ));
  /** Keeps the compiler from dropping the reads. */
  checksum: i32 = 0;

  constructor(private graph: Adjacency) {}

  @inline isFresh(offer: Offer): bool {
    return this.graph.nodeOf(offer.region) === offer.node;
  }

  prepare(offers: Span<Offer>, offerCount: i32): void {
    if (this.graph.hasBorders || this.graph.regionCount < LARGE_GRAPH) return;
    const regions = this.graph.regions;
    const labels = this.labels;
    let merging = 0;
    for (let i = 0; i < offerCount; i++) {
      const region = regions[offers[i].region];
      labels[merging] = offers[i].region;
      labels[merging + 1] = region.partner;
      merging += i32(region.node === offers[i].node) << i32(u32(regions[region.partner].node) < u32(region.node));
    }
    let count = merging;
    for (let i = 0; i < merging; i++) {
      const region = regions[labels[i]];
      for (let v = 0; v < LINKS_READ / 4; v++) labels.from(count).as<v128>()[v] = region.words.as<v128>()[v];
      count += min(region.linkCount, LINKS_READ);
    }
    for (let i = 0; i < count; i++) {
      const node = regions[labels[i]].node;
      labels[i] = select(labels[i], -node, node > 0);
    }
    for (let i = 0; i < count; i++) labels[i] = i32(regions[labels[i]].statistics);
    let checksum = 0;
    for (let i = 0; i < count; i++) checksum += load<u8>(labels[i]);
    this.checksum += checksum;
  }
}

import { Span, span } from '../span';
import { BorderGraph } from './border-graph';
import { Offer } from './offer';
import { PixelGraph } from './pixel-graph';
import { LOOK_AHEAD } from './queue';

/** Below this, all stays in the cache by itself. */
const LARGE_BYTES = 12_000_000;
const LINKS_READ = 16;
const MOST_READS = 2 * LOOK_AHEAD * (1 + LINKS_READ);
const CACHE_LINE = 64;

/**
 * Merges in order of cost jump about the frame, and each would wait for memory a dozen times, one wait after another.
 * So what the queue's next offers will need is read beforehand, a step at a time, in loops whose waits overlap.
 */
@unmanaged
export class Preloader<Graph, Cost> {
  /** The regions that will merge or offer again, and then their neighbours. */
  private needed: Span<i32> = span<i32>(MOST_READS);
  private addresses: Span<usize> = span<usize>(MOST_READS + 4);
  /** Keeps the compiler from dropping the reads. */
  checksum: i32 = 0;

  constructor(
    private graph: Graph,
    private cost: Cost,
  ) {}

  @inline isFresh(offer: Offer): bool {
    return this.graph.nodeOf(offer.region) === offer.node;
  }

  prepare(offers: Span<Offer>, offerCount: i32): void {
    const graph = this.graph;
    const statisticsBytes = isDefined(this.cost.statisticsOf) ? i64(graph.regionCount) * this.cost.bytesPerRegion : 0;
    if (statisticsBytes + i64(graph.regionCount) * graph.bytesPerRegion < LARGE_BYTES) return;
    const needed = this.needed;
    const addresses = this.addresses;
    const owners = this.listOwners(offers, offerCount);
    for (let i = 0; i < owners; i++) {
      addresses[2 * i] = graph.regions[needed[i]].list;
      addresses[2 * i + 1] = graph.regions[needed[i]].list + CACHE_LINE;
    }
    this.read(2 * owners);

    let count = owners;
    for (let i = 0; i < owners; i++)
      count += graph.copyLinks(needed[i], needed.from(count), addresses.from(count - owners), LINKS_READ);
    if (graph instanceof BorderGraph) this.read(count - owners);
    this.readRegions(count);
    for (let i = owners; i < count; i++) {
      const node = graph.nodeOf(needed[i]);
      needed[i] = select(needed[i], -node, node > 0);
    }
    this.readRegions(count);

    if (isDefined(this.cost.statisticsOf)) {
      if (2 * statisticsBytes < LARGE_BYTES) return;
      if (graph instanceof PixelGraph) {
        for (let i = 0; i < count; i++) addresses[i] = graph.regions[needed[i]].list;
        this.read(count);
      }
      for (let i = 0; i < count; i++) addresses[i] = this.cost.statisticsOf(needed[i]);
      this.read(count);
    }
  }

  /** The region of each fresh offer, and its partner if they will merge. */
  @inline private listOwners(offers: Span<Offer>, offerCount: i32): i32 {
    const regions = this.graph.regions;
    for (let i = 0; i < offerCount; i++) {
      this.addresses[2 * i] = regions.addressOf(regions[offers[i].region].partner);
      this.addresses[2 * i + 1] = regions[offers[i].region].list;
    }
    this.read(2 * offerCount);
    let count = 0;
    for (let i = 0; i < offerCount; i++) {
      const region = regions[offers[i].region];
      this.needed[count] = offers[i].region;
      this.needed[count + 1] = region.partner;
      count += i32(this.isFresh(offers[i])) << i32(u32(regions[region.partner].node) < u32(region.node));
    }
    return count;
  }

  @inline private readRegions(count: i32): void {
    const regions = this.graph.regions;
    const first = i32x4.splat(i32(regions.addressOf(0)));
    const bytes = i32x4.splat(i32(regions.addressOf(1) - regions.addressOf(0)));
    for (let four = 0; 4 * four < count; four++)
      this.addresses.as<v128>()[four] = i32x4.add(first, i32x4.mul(this.needed.as<v128>()[four], bytes));
    this.read(count);
  }

  @inline private read(count: i32): void {
    let at = this.addresses.addressOf(0);
    const end = at + 4 * count;
    v128.store(end, i32x4.splat(0));
    let checksum = 0;
    do {
      checksum += i32(load<u8>(load<usize>(at))) + i32(load<u8>(load<usize>(at, 4)));
      checksum += i32(load<u8>(load<usize>(at, 8))) + i32(load<u8>(load<usize>(at, 12)));
    } while ((at += 16) < end);
    this.checksum += checksum;
  }
}

import { Span, span } from '../span';
import { PixelGraph, PixelRegion } from './pixel-graph';
import { LOOK_AHEAD, Offer } from './queue';

/** Below this, a graph stays in the cache by itself. */
const LARGE_GRAPH = 150_000;
const LINKS_READ = 16;
const MOST_READS = 2 * LOOK_AHEAD * (1 + LINKS_READ);
const CACHE_LINE = 64;

/**
 * Merges in order of cost jump about the frame, and each would wait for memory a dozen times, one wait after another.
 * So what the queue's next offers will need is read beforehand, a step at a time, in loops whose waits overlap.
 */
@unmanaged
export class Preloader<Cost> {
  /** The regions that will merge or offer again, and then their neighbours. */
  private needed: Span<i32> = span<i32>(MOST_READS);
  private addresses: Span<usize> = span<usize>(2 * MOST_READS + 4);
  /** Keeps the compiler from dropping the reads. */
  checksum: i32 = 0;

  constructor(
    private graph: PixelGraph,
    private cost: Cost,
  ) {}

  prepare(offers: Span<Offer>, offerCount: i32): void {
    const graph = this.graph;
    const readsSums = isDefined(this.cost.sumsOf) ? this.cost.outgrowsCache : false;
    if (graph.regionCount < LARGE_GRAPH && !readsSums) return;
    const regions = graph.regions;
    const needed = this.needed;
    const addresses = this.addresses;
    for (let i = 0; i < offerCount; i++) {
      addresses[2 * i] = regions.addressOf(regions[offers[i].region].partner);
      addresses[2 * i + 1] = regions[offers[i].region].list;
    }
    this.read(2 * offerCount);

    let owners = 0;
    for (let i = 0; i < offerCount; i++) {
      const region = regions[offers[i].region];
      needed[owners] = offers[i].region;
      needed[owners + 1] = region.partner;
      owners += i32(graph.isFresh(offers[i])) << i32(u32(graph.nodeOf(region.partner)) < u32(region.node));
    }
    for (let i = 0; i < owners; i++) addresses[2 * i + 1] = (addresses[2 * i] = regions[needed[i]].list) + CACHE_LINE;
    this.read(2 * owners);

    let count = owners;
    for (let i = 0; i < owners; i++) count += graph.copyLinks(needed[i], needed.from(count), LINKS_READ);
    this.readRegions(count);
    for (let i = owners; i < count; i++) {
      const node = graph.nodeOf(needed[i]);
      needed[i] = select(needed[i], -node, node > 0);
    }
    this.readRegions(count);

    if (isDefined(this.cost.sumsOf)) {
      if (!readsSums) return;
      for (let i = 0; i < count; i++) addresses[i] = regions[needed[i]].list;
      this.read(count);
      for (let i = 0; i < count; i++) addresses[i] = this.cost.sumsOf(needed[i]);
      this.read(count);
    }
  }

  @inline private readRegions(count: i32): void {
    const first = i32x4.splat(i32(this.graph.regions.addressOf(0)));
    const bytes = i32x4.splat(offsetof<PixelRegion>());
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

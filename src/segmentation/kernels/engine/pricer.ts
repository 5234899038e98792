import { swapHalves, swapPairs } from '../simd';
import { Span, span } from '../span';
import { Links } from './graph';

/** To find the lowest floor, its last bits give way to its link's place. In a longer list some other link starts. */
const PLACE_BITS = 0xfff;

/** Finds the cheapest of the pairs that a region owns, and notes its partner. */
@unmanaged
export class Pricer<Graph, Cost> {
  /** What `priceAll` found for each link. */
  prices: Span<f64>;

  constructor(
    private graph: Graph,
    private cost: Cost,
    mostLinks: i32,
  ) {
    this.prices = span<f64>(mostLinks + 2);
  }

  /** Among the links from `first` on. Floors are of no use where many cost the same. */
  @inline cheapest(region: i32, links: Links, first: i32, hasTies: bool = false): f64 {
    if (isDefined(this.cost.floors)) {
      if (!hasTies) return this.priceLowFloors(region, links, first);
    }
    return this.priceEach(region, links, first, false);
  }

  priceAll(region: i32, links: Links, first: i32): f64 {
    return this.priceEach(region, links, first, true);
  }

  @inline private priceEach(region: i32, links: Links, first: i32, recordsAll: bool): f64 {
    const graph = this.graph;
    const cost = this.cost;
    const node = graph.nodeOf(region);
    let cheapestBits = reinterpret<u64>(Infinity);
    let partner = 0;
    let partnerNode = 0;
    for (let index = first, end = links.count; index < end; index++) {
      const neighbour = graph.neighbourAt(links, index);
      const neighbourNode = graph.nodeOf(neighbour);
      if (u32(neighbourNode) > u32(node) && !recordsAll) continue;
      const price = cost.between(region, neighbour, graph.borderAt(links, index));
      if (recordsAll) this.prices[index] = price;
      if (recordsAll && neighbourNode > node) continue;
      const isCheaper = precedes(price, neighbourNode, cheapestBits, partnerNode);
      cheapestBits = select(reinterpret<u64>(price), cheapestBits, isCheaper);
      partner = select(neighbour, partner, isCheaper);
      partnerNode = select(neighbourNode, partnerNode, isCheaper);
    }
    graph.regions[region].partner = partner;
    return reinterpret<f64>(cheapestBits);
  }

  /** Prices the link with the lowest floor, and then any other whose floor is within the best price so far. */
  private priceLowFloors(region: i32, links: Links, first: i32): f64 {
    const graph = this.graph;
    const floors = this.prices.as<f32>();
    const count = links.count - first;
    let cheapest = Infinity;
    let partner = 0;
    let place = this.measureFloors(region, links, first, floors.as<v128>());
    let searched = 0;
    while (place < count) {
      const neighbour = graph.neighbourAt(links, first + place);
      const price = this.cost.between(region, neighbour, graph.borderAt(links, first + place));
      if (precedes(price, graph.nodeOf(neighbour), reinterpret<u64>(cheapest), graph.nodeOf(partner))) {
        cheapest = price;
        partner = neighbour;
      }
      floors[place] = NaN;
      searched = place = firstWithin(floors, f32(cheapest), searched, count);
    }
    graph.regions[region].partner = partner;
    return cheapest;
  }

  /** Gives the place of the lowest, or one past the links. A link that the region does not own gets NaN. */
  @inline private measureFloors(region: i32, links: Links, first: i32, floors: Span<v128>): i32 {
    const graph = this.graph;
    const last = links.count - 1;
    const node = i32x4.splat(graph.nodeOf(region));
    let lowest = i32x4.splat(-1);
    for (let index = first; index <= last; index += 4) {
      const a = graph.neighbourAt(links, index);
      const b = graph.neighbourAt(links, min(index + 1, last));
      const c = graph.neighbourAt(links, min(index + 2, last));
      const d = graph.neighbourAt(links, min(index + 3, last));
      const places = i32x4.add(i32x4.splat(index - first), i32x4(0, 1, 2, 3));
      const nodes = i32x4(graph.nodeOf(a), graph.nodeOf(b), graph.nodeOf(c), graph.nodeOf(d));
      const unowned = v128.or(i32x4.ge_u(nodes, node), i32x4.gt_s(places, i32x4.splat(last - first)));
      const four = v128.or(this.cost.floors(region, a, b, c, d), unowned);
      floors[(index - first) >> 2] = four;
      lowest = i32x4.min_u(lowest, v128.bitselect(places, four, i32x4.splat(PLACE_BITS)));
    }
    lowest = i32x4.min_u(lowest, swapHalves(lowest));
    const place = i32x4.extract_lane(i32x4.min_u(lowest, swapPairs(lowest)), 0) & PLACE_BITS;
    return place <= last - first && floors.as<f32>()[place] >= 0
      ? place
      : firstWithin(floors.as<f32>(), Infinity, 0, last - first + 1);
  }
}

/** Of equal prices, that with the older neighbour comes first. */
// @inline
function precedes(price: f64, node: i32, otherBits: u64, otherNode: i32): bool {
  return reinterpret<u64>(price) < otherBits + u64(node < otherNode);
}

/** The first place, from the four that holds `from`, whose floor is at most `limit`; else `count`. */
// @inline
function firstWithin(floors: Span<f32>, limit: f32, from: i32, count: i32): i32 {
  for (let place = from & ~3; place < count; place += 4) {
    const within = i32x4.bitmask(f32x4.le(v128.load(floors.addressOf(place)), f32x4.splat(limit)));
    if (within) return place + ctz(within);
  }
  return count;
}

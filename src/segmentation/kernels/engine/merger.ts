// The merge engine. A cost is any class with these methods:
//
//   between(region, neighbour, border): f64   not negative; a pair that costs Infinity never merges
//   join(kept, absorbed, border): void        `kept` becomes the union
//
// and, for hubs (see Shortlist):
//
//   remember(hub, anchor): usize              copies the hub's statistics to `anchor`, or to a new block if that is 0
//   drift(hub, anchor): f64                   how far the hub has changed since
//   steepness(hub, neighbour, border, cost)   the most that √cost can fall for each unit of drift
//   areTwins(a, b): bool                      whether two neighbours that cost the same now always will
//   slack: f64                                optional: a hub may pass over a pair that is cheaper by up to this factor
//
// Of pairs that cost the same, the one whose newer node is oldest merges first, then the one whose other node is.
import { Border } from '../borders';
import { Span, span } from '../span';
import { Tree } from '../tree';
import { Adjacency } from './adjacency';
import { Preloader } from './preload';
import { OfferQueue } from './queue';
import { HUB_DEGREE, Shortlist } from './shortlist';

/**
 * Each pair belongs to its newer node, and each region has one offer in the queue: the cheapest of its own pairs.
 * So a merge leaves its neighbours' offers alone. They can only be too low, and are checked when they come up.
 */
@unmanaged
export class Merger<Cost> {
  private queue: OfferQueue;
  private preloader: Preloader;
  /** The costs of all the links of the hub that was priced last. */
  private prices: Span<f64>;

  constructor(
    private graph: Adjacency,
    private cost: Cost,
    private tree: Tree,
  ) {
    const count = graph.regionCount;
    this.queue = new OfferQueue(count);
    this.preloader = new Preloader(graph);
    this.prices = span<f64>(count);
    for (let region = 1; region <= count; region++) this.offerAgain(region);
  }

  /** Merges the cheapest pair, again and again, until none is left. */
  mergeStepwise(): void {
    for (let merged = 0; (merged = this.mergeCheapest(Infinity)); ) this.offer(merged);
  }

  /**
   * Martínez-Usó's section 5. A round walks the pairs by rising cost, up to `share` of the largest cost, and merges each
   * whose regions are untouched in that round. The largest cost is looked up whenever the regions have halved.
   */
  mergeInBatches(share: f64): void {
    const merged = span<i32>(this.graph.regionCount);
    let threshold = 0.0;
    let nextLookUp = 0;
    while (true) {
      if (this.tree.mergeCount >= nextLookUp) {
        threshold = share * this.largestCost();
        nextLookUp = (this.tree.mergeCount + this.graph.regionCount + 1) / 2;
      }
      let count = 0;
      // A merged region makes no offer until the round ends, and its pairs are all its own.
      for (let region = 0; (region = this.mergeCheapest(count ? threshold : Infinity)); ) merged[count++] = region;
      if (count === 0) return;
      for (let i = 0; i < count; i++) this.offer(merged[i]);
    }
  }

  private largestCost(): f64 {
    const graph = this.graph;
    let largest = 0.0;
    for (let region = 1; region <= graph.regionCount; region++) {
      if (graph.nodeOf(region) < 0) continue;
      if (this.isHub(region)) this.shortlistOf(region).forget();
      graph.tidy(region, 0);
      const links = graph.regions[region];
      for (let index = 0; index < links.linkCount; index++) {
        const neighbour = graph.neighbourAt(links, index);
        if (neighbour < region)
          largest = max(largest, this.cost.between(region, neighbour, graph.borderAt(links, index)));
      }
    }
    return largest;
  }

  /** Gives the merged region, or 0 where no pair is within the limit. */
  private mergeCheapest(limit: f64): i32 {
    const graph = this.graph;
    while (true) {
      const offer = this.queue.peek<Preloader>(this.preloader);
      if (!offer || offer.cost > limit) return 0;
      const price = offer.cost;
      const region = offer.region;
      const isFresh = this.preloader.isFresh(offer);
      this.queue.pop(offer);
      if (!isFresh) continue;
      const partner = graph.regions[region].partner;
      // An absorbed partner's node is negative, and a grown one's is newer.
      if (u32(graph.nodeOf(partner)) < u32(graph.nodeOf(region))) return this.merge(region, partner, price);
      this.offerAgain(region);
    }
  }

  @inline private merge(a: i32, b: i32, price: f64): i32 {
    const graph = this.graph;
    const kept = select(a, b, graph.regions[a].linkCount >= graph.regions[b].linkCount);
    const absorbed = a + b - kept;
    const firstGained = graph.regions[kept].linkCount;
    this.cost.join(kept, absorbed, graph.hasBorders ? graph.sharedBorder(absorbed, kept) : changetype<Border>(0));
    graph.join(kept, absorbed, this.tree.add(graph.nodeOf(a), graph.nodeOf(b), price));
    if (graph.hasBorders && this.isHub(kept)) this.addUpGainedBorders(kept, firstGained);
    return kept;
  }

  /** A gained neighbour may have a parked border with the hub too, and only its own list shows both. */
  private addUpGainedBorders(hub: i32, firstGained: i32): void {
    const graph = this.graph;
    const links = graph.regions[hub];
    const shortlist = this.shortlistOf(hub);
    for (let index = firstGained; index < links.linkCount; index++) {
      const neighbour = graph.find(graph.neighbourAt(links, index));
      shortlist.noteLongerBorder(neighbour);
      if (!this.isHub(neighbour)) graph.tidy(neighbour, 0);
    }
  }

  /** Queues the cheapest of the pairs of a region that has just merged. */
  private offer(region: i32): void {
    const isHub = this.isHub(region) || this.graph.regions[region].linkCount >= HUB_DEGREE;
    this.enqueue(region, isHub ? this.priceHub(region) : this.tidyAndPrice(region, 0, false));
  }

  /** The same for a region that has not changed. The links that it still owns have not either, so they need no tidying. */
  private offerAgain(region: i32): void {
    this.enqueue(region, this.isHub(region) ? this.priceHub(region) : this.price(region, 0, false));
  }

  @inline private enqueue(region: i32, cost: f64): void {
    if (cost < Infinity) this.queue.push(cost, this.graph.nodeOf(region), region);
  }

  private priceHub(hub: i32): f64 {
    const graph = this.graph;
    if (!this.isHub(hub)) graph.regions[hub].shortlist = changetype<usize>(new Shortlist());
    const shortlist = this.shortlistOf(hub);
    if (shortlist.parked) {
      const cheapest = this.tidyAndPrice(hub, shortlist.parked, false);
      if (shortlist.vouchesFor<Cost>(graph, this.cost, hub, cheapest)) return cheapest;
    }
    const cheapest = this.tidyAndPrice(hub, 0, true);
    if (graph.regions[hub].linkCount < HUB_DEGREE / 2) shortlist.forget();
    else shortlist.draw<Cost>(graph, this.cost, hub, this.prices, cheapest);
    return cheapest;
  }

  @inline private tidyAndPrice(region: i32, first: i32, recordAll: bool): f64 {
    const graph = this.graph;
    graph.tidy(region, first);
    const links = graph.regions[region];
    for (let index = first, end = links.linkCount; index < end; index++) {
      const neighbour = graph.neighbourAt(links, index);
      // A hub must not rely on what it parked of this region.
      if (this.isHub(neighbour)) graph.addLink(graph.regions[neighbour], region, graph.borderAt(links, index));
    }
    return this.price(region, first, recordAll);
  }

  /** Finds a region's partner among its links from `first` on. With `recordAll`, `prices` gets the cost of every link. */
  @inline private price(region: i32, first: i32, recordAll: bool): f64 {
    const graph = this.graph;
    const links = graph.regions[region];
    const node = graph.nodeOf(region);
    let cheapestBits = reinterpret<u64>(Infinity);
    let partner = 0;
    let partnerNode = 0;
    for (let index = first, end = links.linkCount; index < end; index++) {
      const neighbour = graph.neighbourAt(links, index);
      const neighbourNode = graph.nodeOf(neighbour);
      const border = graph.borderAt(links, index);
      if (u32(neighbourNode) > u32(node) && !recordAll) continue;
      const price = this.cost.between(region, neighbour, border);
      if (recordAll) this.prices[index] = price;
      if (recordAll && neighbourNode > node) continue;
      const isCheaper = reinterpret<u64>(price) < cheapestBits + u64(neighbourNode < partnerNode);
      cheapestBits = select(reinterpret<u64>(price), cheapestBits, isCheaper);
      partner = select(neighbour, partner, isCheaper);
      partnerNode = select(neighbourNode, partnerNode, isCheaper);
    }
    graph.regions[region].partner = partner;
    return reinterpret<f64>(cheapestBits);
  }

  @inline private isHub(region: i32): bool {
    return this.graph.regions[region].shortlist !== 0;
  }

  @inline private shortlistOf(hub: i32): Shortlist {
    return changetype<Shortlist>(this.graph.regions[hub].shortlist);
  }
}

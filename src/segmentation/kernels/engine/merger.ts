// The merge engine, on a BorderGraph or a PixelGraph. A cost is any class with these methods:
//
//   between(region, neighbour, border): f64   not negative; a pair that costs Infinity never merges
//   join(kept, absorbed, border): void        `kept` becomes the union
//   floors(region, a, b, c, d): v128          optional: cheap lower bounds on `between` for four neighbours
//   statisticsOf(region), bytesPerRegion      optional: the address to read ahead, and about how much is kept
//
// and, for hubs (see Shortlist):
//
//   remember(hub, anchor): usize              copies the hub's statistics to `anchor`, or to a new block if that is 0
//   drift(hub, anchor): f64                   how far the hub has changed since
//   steepness(hub, neighbour, border, cost)   the most that √cost can fall for each unit of drift
//   areTwins(a, b): bool                      whether two neighbours that cost the same now always will
//   slack: f64                                optional: a hub may pass over a pair that is cheaper by up to this factor
//
// The graph and the queue, after regions 1 and 2 of a start partition with four regions have merged:
//
//     +---+---+      region   node   links, as last tidied   partner        the queue, cheapest first
//     | 1 : 2 |        1        5    3  4                    4              (cost 2, node 3, region 3)   stale partner
//     +---+---+        2       -1    none                                   (cost 6, node 4, region 4)   merges 4 and 3
//     | 3 | 4 |        3        3    1  4                    1              (cost 7, node 5, region 1)
//     +---+---+        4        4    2  3                    3
//
// Region 1 lives on as node 5 of the tree, and region 2 points to it, so region 4's link to 2 still leads there. Region 3's offer
// comes up first. Its partner is now newer than itself, so that pair is no longer its own, and it offers again or drops out.
// An offer whose region is no longer that node is dropped. queue.ts draws the queue, and shortlist.ts a hub's links.
//
// Of pairs that cost the same, the one whose newer node is oldest merges first, then the one whose other node is.
import { span } from '../span';
import { Tree } from '../tree';
import { BorderGraph } from './border-graph';
import { HUB, Links } from './graph';
import { Preloader } from './preload';
import { Pricer } from './pricer';
import { OfferQueue } from './queue';
import { HUB_DEGREE, Shortlist } from './shortlist';

/**
 * Each pair belongs to its newer node, and each region has one offer in the queue: the cheapest of its own pairs.
 * So a merge leaves its neighbours' offers alone. They can only be too low, and are checked when they come up.
 */
@unmanaged
export class Merger<Graph, Cost> {
  private queue: OfferQueue;
  private pricer: Pricer<Graph, Cost>;
  private preloader: Preloader<Graph, Cost>;

  constructor(
    private graph: Graph,
    private cost: Cost,
    private tree: Tree,
  ) {
    const count = graph.regionCount;
    this.queue = new OfferQueue(count);
    this.pricer = new Pricer<Graph, Cost>(graph, cost, count);
    this.preloader = new Preloader<Graph, Cost>(graph, cost);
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
      if (graph.isHub(region)) graph.linksOf(region).shortlist = changetype<usize>(this.shortlistOf(region).forget());
      graph.tidy(region, 0);
      const links = graph.linksOf(region);
      for (let index = 0; index < links.count; index++) {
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
      const offer = this.queue.peek<Preloader<Graph, Cost>>(this.preloader);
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
    const kept = select(a, b, graph.linkCountOf(a) >= graph.linkCountOf(b));
    const absorbed = a + b - kept;
    const firstGained = graph.linkCountOf(kept);
    this.cost.join(kept, absorbed, graph.sharedBorder(absorbed, kept));
    graph.join(kept, absorbed);
    graph.regions[kept].node = this.tree.add(graph.nodeOf(a), graph.nodeOf(b), price);
    graph.regions[absorbed].node = -kept;
    if (graph instanceof BorderGraph && graph.isHub(kept)) this.addUpGainedBorders(kept, firstGained);
    return kept;
  }

  /** A gained neighbour may have a parked border with the hub too, and only its own list shows both. */
  private addUpGainedBorders(hub: i32, firstGained: i32): void {
    const graph = this.graph;
    const links = graph.linksOf(hub);
    for (let index = firstGained; index < links.count; index++) {
      const neighbour = graph.find(graph.neighbourAt(links, index));
      this.shortlistOf(hub).noteLongerBorder(neighbour);
      if (!graph.isHub(neighbour)) graph.tidy(neighbour, 0);
    }
  }

  /** Queues the cheapest of the pairs of a region that has just merged. */
  private offer(region: i32): void {
    const graph = this.graph;
    if (graph.isHub(region) || graph.linksOf(region).count >= HUB_DEGREE) this.enqueue(region, this.priceHub(region));
    else this.enqueue(region, this.pricer.cheapest(region, this.tidy(region, 0), 0));
  }

  /** The same for a region that has not changed. The links that it still owns have not either, so they need no tidying. */
  private offerAgain(region: i32): void {
    if (this.graph.isHub(region)) this.enqueue(region, this.priceHub(region));
    else this.enqueue(region, this.pricer.cheapest(region, this.graph.linksToPrice(region), 0));
  }

  @inline private enqueue(region: i32, cost: f64): void {
    if (cost < Infinity) this.queue.push(cost, this.graph.nodeOf(region), region);
  }

  private priceHub(hub: i32): f64 {
    const graph = this.graph;
    const links = graph.linksOf(hub);
    if (!graph.isHub(hub)) links.shortlist = changetype<usize>(new Shortlist(null));
    graph.regions[hub].list |= HUB;
    let tier = this.shortlistOf(hub);
    if (tier.parked) {
      const cheapest = this.pricer.cheapest(hub, this.tidy(hub, tier.parked), tier.parked, tier.hasTies);
      if (tier.vouchesFor<Graph, Cost>(graph, this.cost, hub, cheapest)) return cheapest;
    }
    // Prices one tier more at a time, until those outside it vouch for the result.
    let cheapest = this.pricer.priceAll(hub, this.tidy(hub, tier.first), tier.first);
    for (
      let outer = tier.outer;
      outer && !outer.vouchesFor<Graph, Cost>(graph, this.cost, hub, cheapest);
      outer = tier.outer
    ) {
      tier = outer;
      cheapest = this.pricer.priceAll(hub, this.tidy(hub, tier.first), tier.first);
    }
    links.shortlist = changetype<usize>(tier.draw<Graph, Cost>(graph, this.cost, hub, this.pricer.prices, cheapest));
    return cheapest;
  }

  @inline private tidy(region: i32, first: i32): Links {
    const graph = this.graph;
    const links = graph.linksOf(region);
    if (!graph.tidy(region, first)) return links;
    for (let index = first; index < links.count; index++) {
      const neighbour = graph.neighbourAt(links, index);
      // A hub must not rely on what it parked of this region.
      if (graph.isHub(neighbour)) graph.addLink(neighbour, region, graph.borderAt(links, index));
    }
    return links;
  }

  @inline private shortlistOf(hub: i32): Shortlist {
    return changetype<Shortlist>(this.graph.linksOf(hub).shortlist);
  }
}

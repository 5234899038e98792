import { Span } from '../span';
import { Links } from './graph';

/** A region with at least this many neighbours is a hub. */
export const HUB_DEGREE = 96;
/** A tier parks all but about one in this many of its links. */
const TIER_RATIO = 6;
/** The sentinel has this rank by price in an even sample of the links. */
const SENTINEL_RANK = 4;
/** The share of the gap below the parked links that is for rising prices. The rest is for the hub's drift. */
const SHARE_FOR_PRICES = 0.8;

/**
 * Spares a hub from pricing all its neighbours after each merge, which is quadratic for a background with many specks.
 *
 *     links:  | parked: dearer than the sentinel | the sentinel, those cheaper, other hubs | gained or changed since |
 *
 * The parked links are skipped only while none of them can be the cheapest, so the merges stay exact. Where many links are left,
 * an inner tier parks most of those in turn. So a merge prices a few dozen links, and each tier is drawn anew the more seldom
 * the larger it is. A hub keeps the address of its innermost tier.
 */
@unmanaged
export class Shortlist {
  /** Where this tier's parked links end; 0 if it has none. */
  parked: i32 = 0;
  /** Whether a parked link of this tier or an outer one costs what its sentinel does. */
  hasTies: bool = false;
  /** Stands for its parked twins, which cost what it costs for as long as it is this node. */
  private sentinel: i32 = 0;
  private sentinelNode: i32 = 0;
  private sentinelHasTies: bool = false;
  /** No other parked link costs less than this while the hub's drift is within `leeway`. */
  private floor: f64 = 0;
  private leeway: f64 = 0;
  private mostLinks: i32 = 0;
  /** The hub's statistics when its links were parked. */
  private anchor: usize = 0;
  private inner: Shortlist | null = null;

  constructor(public outer: Shortlist | null) {}

  /** Where this tier's links start. */
  @inline get first(): i32 {
    const outer = this.outer;
    return outer ? outer.parked : 0;
  }

  /** Whether the cheapest of the links that neither this tier nor an outer one has parked is the cheapest of all. */
  vouchesFor<Graph, Cost>(graph: Graph, cost: Cost, hub: i32, cheapest: f64): bool {
    const outer = this.outer;
    return (
      cheapest <= this.floor &&
      (!this.sentinelHasTies || graph.nodeOf(this.sentinel) === this.sentinelNode) &&
      graph.linksOf(hub).count <= this.mostLinks &&
      cost.drift(hub, this.anchor) <= this.leeway &&
      (!outer || outer.vouchesFor<Graph, Cost>(graph, cost, hub, cheapest))
    );
  }

  /** Parks nothing any more, and gives the outermost tier. */
  forget(): Shortlist {
    const outer = this.outer;
    this.parked = 0;
    return outer ? outer.forget() : this;
  }

  noteLongerBorder(neighbour: i32): void {
    const outer = this.outer;
    if (neighbour === this.sentinel) this.sentinelNode = 0;
    if (outer) outer.noteLongerBorder(neighbour);
  }

  /** Parks anew, from the hub's links, which are tidy from `first` on, and their `prices`. Gives the innermost tier. */
  draw<Graph, Cost>(graph: Graph, cost: Cost, hub: i32, prices: Span<f64>, cheapest: f64): Shortlist {
    const outer = this.outer;
    const count = graph.linksOf(hub).count;
    const first = this.first;
    if (count - first < HUB_DEGREE / 2) return outer ? outer : this.forget();

    const wanted = (count - first) / TIER_RATIO;
    const cheapestParked = this.park<Graph, Cost>(graph, cost, hub, prices);
    this.hasTies = this.sentinelHasTies || (outer ? outer.hasTies : false);
    this.mostLinks = count + 3 * wanted;
    this.anchor = cost.remember(hub, this.anchor);
    this.allowForDrift<Graph, Cost>(graph, cost, hub, prices, min(cheapest, cheapestParked), cheapestParked);
    if (this.parked - first < wanted) return this;
    if (!this.inner) this.inner = new Shortlist(this);
    return changetype<Shortlist>(this.inner).draw<Graph, Cost>(graph, cost, hub, prices, cheapest);
  }

  /** Gives the sentinel's price. */
  private chooseSentinel<Graph>(graph: Graph, links: Links, prices: Span<f64>): f64 {
    const step = (links.count - this.first) / (TIER_RATIO * SENTINEL_RANK);
    let sentinelPrice = -1.0;
    for (let rank = 0; rank < SENTINEL_RANK; rank++) {
      const passedPrice = sentinelPrice;
      const passedNode = this.sentinelNode;
      sentinelPrice = Infinity;
      this.sentinelNode = i32.MAX_VALUE;
      for (let index = this.first + step / 2; index < links.count; index += step) {
        const neighbour = graph.neighbourAt(links, index);
        const node = graph.nodeOf(neighbour);
        if (isAtMost(prices[index], node, passedPrice, passedNode)) continue;
        if (!isAtMost(prices[index], node, sentinelPrice, this.sentinelNode)) continue;
        sentinelPrice = prices[index];
        this.sentinel = neighbour;
        this.sentinelNode = node;
      }
    }
    return sentinelPrice;
  }

  /** Moves the links that are dearer than the sentinel to the front, and gives the least that any of them may cost unseen. */
  private park<Graph, Cost>(graph: Graph, cost: Cost, hub: i32, prices: Span<f64>): f64 {
    const links = graph.linksOf(hub);
    const sentinelPrice = this.chooseSentinel<Graph>(graph, links, prices);
    let parked = this.first;
    this.sentinelHasTies = false;
    let cheapestParked = Infinity;
    for (let index = parked; index < links.count; index++) {
      const neighbour = graph.neighbourAt(links, index);
      const price = prices[index];
      if (graph.isHub(neighbour) || isAtMost(price, graph.nodeOf(neighbour), sentinelPrice, this.sentinelNode))
        continue;
      const border = graph.borderAt(links, index);
      graph.put(links, index, graph.neighbourAt(links, parked), graph.borderAt(links, parked));
      graph.put(links, parked, neighbour, border);
      prices[index] = prices[parked];
      if (price === sentinelPrice) this.sentinelHasTies = true;
      const isTwin = price === sentinelPrice && cost.areTwins(neighbour, this.sentinel);
      prices[parked] = isTwin ? Infinity : isDefined(cost.slack) ? price * cost.slack : price;
      if (prices[parked] < cheapestParked) cheapestParked = prices[parked];
      parked++;
    }
    this.parked = parked;
    return cheapestParked;
  }

  private allowForDrift<Graph, Cost>(graph: Graph, cost: Cost, hub: i32, prices: Span<f64>, low: f64, high: f64): void {
    const links = graph.linksOf(hub);
    // Where the two are equal, no rounding may part the floor from them.
    const floorRoot = low < high ? (1 - SHARE_FOR_PRICES) * sqrt(low) + SHARE_FOR_PRICES * sqrt(high) : sqrt(high);
    this.floor = low < high ? floorRoot * floorRoot : high;
    this.leeway = Infinity;
    for (let index = this.first; index < this.parked; index++) {
      if (prices[index] === Infinity) continue;
      const slope = cost.steepness(hub, graph.neighbourAt(links, index), graph.borderAt(links, index), prices[index]);
      const leeway = (sqrt(prices[index]) - floorRoot) / slope;
      if (leeway < this.leeway) this.leeway = leeway;
    }
  }
}

/** In the engine's order: by price, then by the neighbour's node. */
// @inline
function isAtMost(price: f64, node: i32, otherPrice: f64, otherNode: i32): bool {
  return price < otherPrice || (price === otherPrice && node <= otherNode);
}

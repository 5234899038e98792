import { Span } from '../span';

/** A region with at least this many neighbours is a hub. */
export const HUB_DEGREE = 96;

/**
 * Spares a hub from pricing all its neighbours after each merge, which is quadratic for a background with many specks.
 *
 *     links:  | parked: dearer than the sentinel | the sentinel, those cheaper, other hubs | gained or changed since |
 *
 * The parked links are skipped only while none of them can be the cheapest, so the merges stay exact.
 */
@unmanaged
export class Shortlist {
  parked: i32 = 0;
  /** Stands for its parked twins, which cost what it costs for as long as it is this node. */
  private sentinel: i32 = 0;
  private sentinelNode: i32 = 0;
  sentinelHasTies: bool = false;
  /** No other parked link costs less than this while the hub's drift is within `leeway`. */
  private floor: f64 = 0;
  private leeway: f64 = 0;
  private mostLinks: i32 = 0;
  /** The hub's statistics when its links were parked. */
  private anchor: usize = 0;

  /** Whether the cheapest of the links that are not parked is the cheapest of all. */
  vouchesFor<Graph, Cost>(graph: Graph, cost: Cost, hub: i32, cheapest: f64): bool {
    return (
      cheapest <= this.floor &&
      (!this.sentinelHasTies || graph.nodeOf(this.sentinel) === this.sentinelNode) &&
      graph.linksOf(hub).count <= this.mostLinks &&
      cost.drift(hub, this.anchor) <= this.leeway
    );
  }

  forget(): void {
    this.parked = 0;
  }

  noteLongerBorder(neighbour: i32): void {
    if (neighbour === this.sentinel) this.sentinelNode = 0;
  }

  /** Parks anew, from the hub's tidy links and their `prices`. */
  draw<Graph, Cost>(graph: Graph, cost: Cost, hub: i32, prices: Span<f64>, cheapest: f64): void {
    const links = graph.linksOf(hub);
    // The cheapest of every nth link has about n cheaper than itself.
    const wanted = i32(1.5 * sqrt(f64(links.count)));
    let sentinelPrice = Infinity;
    this.sentinelNode = i32.MAX_VALUE;
    for (let index = wanted - 1; index < links.count; index += wanted) {
      const neighbour = graph.neighbourAt(links, index);
      if (!this.precedesSentinel(prices[index], graph.nodeOf(neighbour), sentinelPrice)) continue;
      sentinelPrice = prices[index];
      this.sentinel = neighbour;
      this.sentinelNode = graph.nodeOf(neighbour);
    }

    let parked = 0;
    this.sentinelHasTies = false;
    let cheapestParked = Infinity;
    for (let index = 0; index < links.count; index++) {
      const neighbour = graph.neighbourAt(links, index);
      const price = prices[index];
      if (graph.isHub(neighbour) || this.precedesSentinel(price, graph.nodeOf(neighbour), sentinelPrice)) continue;
      const border = graph.borderAt(links, index);
      graph.put(links, index, graph.neighbourAt(links, parked), graph.borderAt(links, parked));
      graph.put(links, parked, neighbour, border);
      if (price === sentinelPrice) this.sentinelHasTies = true;
      const isTwin = price === sentinelPrice && cost.areTwins(neighbour, this.sentinel);
      prices[parked] = isTwin ? Infinity : isDefined(cost.slack) ? price * cost.slack : price;
      if (prices[parked] < cheapestParked) cheapestParked = prices[parked];
      parked++;
    }
    this.parked = parked;
    this.mostLinks = links.count + 2 * wanted;
    this.anchor = cost.remember(hub, this.anchor);

    // Half of the gap below the parked links is for rising prices, and half for the hub's drift.
    const floorRoot = (sqrt(min(cheapest, cheapestParked)) + sqrt(cheapestParked)) / 2;
    this.floor = floorRoot * floorRoot;
    this.leeway = Infinity;
    for (let index = 0; index < parked; index++) {
      if (prices[index] === Infinity) continue;
      const slope = cost.steepness(hub, graph.neighbourAt(links, index), graph.borderAt(links, index), prices[index]);
      const leeway = (sqrt(prices[index]) - floorRoot) / slope;
      if (leeway < this.leeway) this.leeway = leeway;
    }
  }

  @inline private precedesSentinel(price: f64, node: i32, sentinelPrice: f64): bool {
    return price < sentinelPrice || (price === sentinelPrice && node <= this.sentinelNode);
  }
}

import { Span } from '../span';

/** A region's offer of its cheapest merge. It is stale once the region is no longer this node. */
@unmanaged
export class Offer {
  /** The bits of a cost, which are ordered as the costs are. */
  costBits: u64;
  node: i32;
  region: i32;

  @inline get cost(): f64 {
    return reinterpret<f64>(this.costBits);
  }

  @inline precedes(costBits: u64, node: i32): i32 {
    return i32(this.costBits < costBits + u64(this.node < node));
  }

  @inline set(costBits: u64, node: i32, region: i32): void {
    this.costBits = costBits;
    this.node = node;
    this.region = region;
  }
}

/** A merge sort between two places. Gives the one in which the offers end. */
export function sortOffers(source: Span<Offer>, count: i32, target: Span<Offer>): Span<Offer> {
  // The runs are the offers cut into 2, 4, 8... even parts, from the finest cut up.
  for (let cuts = count > 1 ? 32 - clz(count - 1) : 0; cuts > 0; cuts--) {
    for (let start = 0, place: i64 = 0; start < count; place += 2 * count) {
      const end = i32((place + 2 * count) >> cuts);
      mergeRuns(source, start, i32((place + count) >> cuts), end, target);
      start = end;
    }
    const merged = target;
    target = source;
    source = merged;
  }
  return source;
}

/** Merges two sorted runs. Their lengths differ by at most one, so it can work from both ends with no test for them. */
// @inline
function mergeRuns(source: Span<Offer>, start: i32, middle: i32, end: i32, target: Span<Offer>): void {
  let left = start;
  let right = middle;
  let lastLeft = middle - 1;
  let lastRight = end - 1;
  for (; end - start > 1; start++) {
    const first = source[right].precedes(source[left].costBits, source[left].node);
    target.as<v128>()[start] = source.as<v128>()[select(right, left, first)];
    right += first;
    left += 1 - first;
    const last = source[lastRight].precedes(source[lastLeft].costBits, source[lastLeft].node);
    target.as<v128>()[--end] = source.as<v128>()[select(lastLeft, lastRight, last)];
    lastLeft -= last;
    lastRight -= 1 - last;
  }
  if (start < end) target.as<v128>()[start] = source.as<v128>()[select(left, right, left <= lastLeft)];
}

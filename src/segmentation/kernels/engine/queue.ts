import { Pool } from '../pool';
import { Span, span, zeros } from '../span';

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

const CHUNK_OFFERS = 7;

/** The head of a block of offers in one bucket. */
@unmanaged
class Chunk {
  next: Chunk | null;
  count: i32;

  @inline get offers(): Span<Offer> {
    return changetype<Span<Offer>>(this).from(1);
  }
}

/** 128 buckets an octave, for costs from 2⁻²⁰ to 2⁶⁰. The rest share the two at the ends. */
const BUCKET_SHIFT = 52 - 7;
const LOWEST_BUCKET = (1023 - 20) << 7;
const BUCKET_COUNT = 80 << 7;

/**
 * Offers by rising cost, then by rising node. Kurita's heap holds only the cheapest bucket and so stays in the cache;
 * the others wait unsorted.
 */
@unmanaged
export class OfferQueue {
  /** From index 1. */
  private heap: Span<Offer>;
  private size: i32 = 0;
  private openBucket: i32 = -1;
  private buckets: Span<usize> = zeros<usize>(BUCKET_COUNT);
  private chunks: Pool = new Pool((CHUNK_OFFERS + 1) * offsetof<Offer>());

  constructor(capacity: i32) {
    this.heap = span<Offer>(capacity + 2);
  }

  @inline push(cost: f64, node: i32, region: i32): void {
    const costBits = reinterpret<u64>(cost);
    const bucket = min(max(i32(costBits >> BUCKET_SHIFT) - LOWEST_BUCKET, 0), BUCKET_COUNT - 1);
    if (bucket <= this.openBucket) {
      this.siftUp(++this.size, costBits, node, region);
      return;
    }
    let chunk = changetype<Chunk>(this.buckets[bucket]);
    if (!changetype<usize>(chunk) || chunk.count === CHUNK_OFFERS) {
      const full = chunk;
      chunk = changetype<Chunk>(this.chunks.take());
      chunk.next = full;
      chunk.count = 0;
      this.buckets[bucket] = changetype<usize>(chunk);
    }
    chunk.offers[chunk.count++].set(costBits, node, region);
  }

  /** The first offer, or null. `filter.isFresh(offer)` sifts each bucket as it opens. */
  @inline peek<Filter>(filter: Filter): Offer | null {
    while (this.size === 0) {
      if (this.openBucket === BUCKET_COUNT - 1) return null;
      this.openNextBucket<Filter>(filter);
    }
    return this.heap[1];
  }

  @inline pop(): void {
    const heap = this.heap;
    const size = --this.size;
    const last = heap[size + 1];
    // The hole sinks to the bottom without a branch to mispredict, and the last offer seldom rises far from there.
    let hole = 1;
    for (let child = 2; child <= size; child = 2 * hole) {
      child += heap[child + 1].precedes(heap[child].costBits, heap[child].node) & i32(child < size);
      heap.as<v128>()[hole] = heap.as<v128>()[child];
      hole = child;
    }
    this.siftUp(hole, last.costBits, last.node, last.region);
  }

  @inline private siftUp(hole: i32, costBits: u64, node: i32, region: i32): void {
    const heap = this.heap;
    for (; hole > 1 && !heap[hole >> 1].precedes(costBits, node); hole >>= 1) {
      heap.as<v128>()[hole] = heap.as<v128>()[hole >> 1];
    }
    heap[hole].set(costBits, node, region);
  }

  private openNextBucket<Filter>(filter: Filter): void {
    let chunk = changetype<Chunk | null>(this.buckets[++this.openBucket]);
    while (chunk) {
      for (let i = 0; i < chunk.count; i++) {
        const offer = chunk.offers[i];
        if (filter.isFresh(offer)) this.siftUp(++this.size, offer.costBits, offer.node, offer.region);
      }
      const next = chunk.next;
      this.chunks.give(changetype<usize>(chunk));
      chunk = next;
    }
  }
}

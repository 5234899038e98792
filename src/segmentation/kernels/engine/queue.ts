import { Pool } from '../pool';
import { copyVectors } from '../simd';
import { Span, span, zeros } from '../span';
import { Offer, sortOffers } from './offer';

const CHUNK_OFFERS = 31;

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

/** How many offers ahead the queue's reader is asked to prepare for. */
export const LOOK_AHEAD = 48;

/**
 * Offers by rising cost, then by rising node. They wait unsorted in buckets, and a bucket is sorted when its turn comes.
 * Kurita's heap is left with the few that arrive late and out of order, and so stays in the cache.
 *
 *     buckets   | used up | ... | open | next | ... | last |     each a chain of chunks, unsorted
 *                                  |
 *     sorted    | taken | read ahead | waiting |  <-- a late offer that belongs at the end
 *     heap      | late offers |                   <-- any other offer that costs no more than the open bucket
 *
 * `peek` gives the cheaper of the first in `sorted` and the top of the heap. When both are empty, the next bucket opens.
 */
@unmanaged
export class OfferQueue {
  private buckets: Span<usize> = zeros<usize>(BUCKET_COUNT);
  private chunks: Pool = new Pool((CHUNK_OFFERS + 1) * offsetof<Offer>());
  private openBucket: i32 = 0;
  private sorted: Span<Offer>;
  private sortedCount: i32 = 0;
  private taken: i32 = 0;
  private prepared: i32 = 0;
  /** From index 1. It is empty whenever a bucket is sorted, and lends its room. */
  private heap: Span<Offer>;
  private heapSize: i32 = 0;
  private capacity: i32;

  constructor(mostOffers: i32) {
    // The extra room is for offers that have been taken, until the rest are moved down.
    const capacity = mostOffers + mostOffers / 4;
    this.capacity = capacity;
    this.sorted = span<Offer>(capacity + 2);
    this.heap = span<Offer>(capacity + 2);
  }

  @inline push(cost: f64, node: i32, region: i32): void {
    const costBits = reinterpret<u64>(cost);
    const bucket = min(max(i32(costBits >> BUCKET_SHIFT) - LOWEST_BUCKET, 0), BUCKET_COUNT - 1);
    if (bucket <= this.openBucket) return this.pushLate(costBits, node, region);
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

  /** The first offer, or null. `reader.isFresh(offer)` sifts each bucket, and `reader.prepare(offers, count)` sees what is next. */
  @inline peek<Reader>(reader: Reader): Offer | null {
    if (this.taken === this.prepared) this.lookAhead<Reader>(reader);
    if (this.taken === this.sortedCount) return this.heapSize ? this.heap[1] : null;
    const next = this.sorted[this.taken];
    return this.heapSize && this.heap[1].precedes(next.costBits, next.node) ? this.heap[1] : next;
  }

  /** Removes the offer that `peek` gave. */
  @inline pop(offer: Offer): void {
    if (offer !== this.heap[1]) {
      this.taken++;
      return;
    }
    const heap = this.heap;
    const size = --this.heapSize;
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

  /** A flat background makes nearly all its offers late, but in order. */
  private pushLate(costBits: u64, node: i32, region: i32): void {
    const count = this.sortedCount;
    const isLast = count === this.taken || this.sorted[count - 1].precedes(costBits, node) !== 0;
    if (isLast && count < this.capacity) this.sorted[this.sortedCount++].set(costBits, node, region);
    else this.siftUp(++this.heapSize, costBits, node, region);
  }

  @inline private siftUp(hole: i32, costBits: u64, node: i32, region: i32): void {
    const heap = this.heap;
    for (; hole > 1 && !heap[hole >> 1].precedes(costBits, node); hole >>= 1) {
      heap.as<v128>()[hole] = heap.as<v128>()[hole >> 1];
    }
    heap[hole].set(costBits, node, region);
  }

  private lookAhead<Reader>(reader: Reader): void {
    while (this.taken === this.sortedCount && this.heapSize === 0 && this.openBucket < BUCKET_COUNT - 1) {
      if (this.buckets[++this.openBucket]) this.sortOpenBucket<Reader>(reader);
    }
    if (this.taken > this.capacity / 8) {
      this.sorted.copy(this.sorted.from(this.taken), (this.sortedCount -= this.taken));
      this.taken = 0;
    }
    this.prepared = min(this.taken + LOOK_AHEAD, this.sortedCount);
    if (this.prepared > this.taken) reader.prepare(this.sorted.from(this.taken), this.prepared - this.taken);
  }

  private sortOpenBucket<Reader>(reader: Reader): void {
    const offers = this.sorted;
    let count = 0;
    let chunk = changetype<Chunk | null>(this.buckets[this.openBucket]);
    while (chunk) {
      copyVectors(offers.from(count).as<v128>(), chunk.offers.as<v128>(), chunk.count);
      count += chunk.count;
      const next = chunk.next;
      this.chunks.give(changetype<usize>(chunk));
      chunk = next;
    }
    // Two loops, so that the reads of the first wait for memory together.
    const isFresh = this.heap.as<bool>();
    for (let i = 0; i < count; i++) isFresh[i] = reader.isFresh(offers[i]);
    let kept = 0;
    for (let i = 0; i < count; i++) {
      offers.as<v128>()[kept] = offers.as<v128>()[i];
      kept += i32(isFresh[i]);
    }
    if (sortOffers(offers, kept, this.heap) !== offers) {
      this.sorted = this.heap;
      this.heap = offers;
    }
    this.sortedCount = kept;
    this.taken = 0;
  }
}

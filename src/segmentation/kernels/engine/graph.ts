// Who touches whom while regions merge. A merge only joins two lists of links:
// those elsewhere go on naming absorbed regions until their own list is tidied.
import { Pool } from '../pool';
import { copyVectors } from '../simd';
import { alignedZeros, Span, span } from '../span';

/** All that the engine must know of a neighbour. It is small, since on a large frame each cache line touched is a wait. */
@unmanaged
export class Region {
  /** Its node in the tree, or minus the region that absorbed it. */
  node: i32;
  /** What tidying last noted of it. */
  note: i32;
  /** The other side of its offer. */
  partner: i32;
  /** The address of its links, plus `HUB` if it is one. */
  list: usize;
}

export const HUB: usize = 1;

/** The head of a region's list. The links follow in memory. */
@unmanaged
export class Links {
  count: i32;
  /** The list takes 64 << sizeClass bytes. */
  sizeClass: i32;
  /** The address of a hub's shortlist. */
  shortlist: usize;
  /** For the cost's own use. */
  statistics: usize;

  @inline get words(): Span<i32> {
    return changetype<Span<v128>>(this).from(1).as<i32>();
  }
}

const SIZE_CLASSES = 24;
const HEAD_WORDS = 4;

/** What both kinds of graph have. A region is named by one of its start regions, and `R` is its record. */
@unmanaged
export class Graph<R extends Region> {
  regions: Span<R>;
  private pools: Span<Pool>;

  constructor(public regionCount: i32) {
    const pools = span<Pool>(SIZE_CLASSES);
    for (let sizeClass = 0; sizeClass < SIZE_CLASSES; sizeClass++) pools[sizeClass] = new Pool(64 << sizeClass);
    this.pools = pools;
    this.regions = alignedZeros<R>(regionCount + 1);
  }

  @inline nodeOf(region: i32): i32 {
    return this.regions[region].node;
  }

  @inline isHub(region: i32): bool {
    return (this.regions[region].list & HUB) !== 0;
  }

  @inline linksOf(region: i32): Links {
    return changetype<Links>(this.regions[region].list & ~HUB);
  }

  /** The region that this one is part of by now. */
  @inline find(region: i32): i32 {
    const regions = this.regions;
    const node = regions[region].node;
    // One step without a branch, since every other link needs it and few need more.
    let root = select(region, -node, node > 0);
    for (let next = regions[root].node; next < 0; next = regions[root].node) {
      regions[region].node = next;
      region = root;
      root = -next;
    }
    return root;
  }

  @inline protected newLinks(wordCount: i32): Links {
    const sizeClass = 28 - clz((wordCount + HEAD_WORDS - 1) | 15);
    const links = changetype<Links>(this.pools[sizeClass].take());
    links.count = 0;
    links.sizeClass = sizeClass;
    return links;
  }

  /** A region's links, with room for this many words. */
  @inline protected reserve(region: i32, wordCount: i32): Links {
    const links = this.linksOf(region);
    return wordCount + HEAD_WORDS <= 16 << links.sizeClass ? links : this.grow(region, wordCount);
  }

  /** Moves the absorbed region's links behind the kept one's. */
  @inline protected joinLists(kept: i32, absorbed: i32, wordsPerLink: i32): void {
    const other = this.linksOf(absorbed);
    const union = this.reserve(kept, (this.linksOf(kept).count + other.count) * wordsPerLink);
    const target = union.words.from(union.count * wordsPerLink);
    for (let i = 0, end = other.count * wordsPerLink; i < end; i++) target[i] = other.words[i];
    union.count += other.count;
    this.pools[other.sizeClass].give(changetype<usize>(other));
  }

  private grow(region: i32, wordCount: i32): Links {
    const old = this.linksOf(region);
    const links = this.newLinks(wordCount);
    const sizeClass = links.sizeClass;
    copyVectors(changetype<Span<v128>>(links), changetype<Span<v128>>(old), 4 << old.sizeClass);
    links.sizeClass = sizeClass;
    this.pools[old.sizeClass].give(changetype<usize>(old));
    this.regions[region].list = changetype<usize>(links) | (this.regions[region].list & HUB);
    return links;
  }
}

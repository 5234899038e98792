import { Pool } from '../pool';
import { Border, Borders } from '../borders';
import { Partition } from '../partition';
import { copyVectors } from '../simd';
import { Span, span } from '../span';
import { Offer } from './queue';

/** What every neighbour reads of a region, kept small for the cache. */
@unmanaged
class Identity {
  /** Its node in the tree, or minus the region that absorbed it. */
  node: i32;
  /** Where `tidy` last put it in some list. */
  position: i32;
}

/** A region's neighbours. A link is a region and, in a graph with borders, the address of their border. */
@unmanaged
export class Links {
  words: Span<i32>;
  count: i32;
  /** The list has room for 4 << sizeClass words. */
  sizeClass: i32;
}

const SIZE_CLASSES = 26;

/**
 * Who touches whom while regions merge. A region is named by one of its start labels.
 * A merge only joins two lists: links elsewhere go on naming absorbed regions until their own list is tidied.
 */
@unmanaged
export class Adjacency {
  identities: Span<Identity>;
  private lists: Span<Links>;
  private pools: Span<Pool> = span<Pool>(SIZE_CLASSES);
  /** 1 where links have borders, else 0. */
  private linkShift: i32;

  /** `sumVectors` is that of the borders, or -1 for a graph without any. */
  constructor(
    public regionCount: i32,
    private sumVectors: i32,
  ) {
    this.linkShift = i32(sumVectors >= 0);
    this.identities = span<Identity>(regionCount + 1);
    this.lists = span<Links>(regionCount + 1);
    for (let sizeClass = 0; sizeClass < SIZE_CLASSES; sizeClass++) this.pools[sizeClass] = new Pool(16 << sizeClass);
    const firstClass = sumVectors >= 0 ? 2 : 0;
    for (let region = 1; region <= regionCount; region++) {
      this.identities[region].node = region;
      this.identities[region].position = 0;
      const links = this.lists[region];
      links.words = changetype<Span<i32>>(this.pools[firstClass].take());
      links.count = 0;
      links.sizeClass = firstClass;
    }
  }

  @inline get hasBorders(): bool {
    return this.linkShift !== 0;
  }

  @inline nodeOf(region: i32): i32 {
    return this.identities[region].node;
  }

  @inline isFresh(offer: Offer): bool {
    return this.nodeOf(offer.region) === offer.node;
  }

  @inline linksOf(region: i32): Links {
    return this.lists[region];
  }

  @inline neighbourAt(links: Links, index: i32): i32 {
    return links.words[index << this.linkShift];
  }

  /** Means nothing in a graph without borders. */
  @inline borderAt(links: Links, index: i32): Border {
    return changetype<Border>(links.words[(index << this.linkShift) + this.linkShift]);
  }

  @inline put(links: Links, index: i32, neighbour: i32, border: Border): void {
    // Without borders the second store replaces the first.
    links.words[(index << this.linkShift) + this.linkShift] = changetype<i32>(border);
    links.words[index << this.linkShift] = neighbour;
  }

  @inline addLink(region: i32, neighbour: i32, border: Border): void {
    const links = this.lists[region];
    this.reserve(links, links.count + 1);
    this.put(links, links.count++, neighbour, border);
  }

  /** The region that this one is part of by now. */
  @inline find(region: i32): i32 {
    const identities = this.identities;
    const node = identities[region].node;
    // One step without a branch, since every other link needs it and few need more.
    let root = select(region, -node, node > 0);
    for (let next = identities[root].node; next < 0; next = identities[root].node) {
      identities[region].node = next;
      region = root;
      root = -next;
    }
    return root;
  }

  /** The border of two regions, once either's list is tidy. */
  sharedBorder(region: i32, neighbour: i32): Border {
    const links = this.lists[region];
    let index = 0;
    while (this.find(this.neighbourAt(links, index)) !== neighbour) index++;
    return wholeBorder(this.borderAt(links, index));
  }

  @inline join(kept: i32, absorbed: i32, node: i32): void {
    const links = this.lists[kept];
    const gained = this.lists[absorbed];
    this.reserve(links, links.count + gained.count);
    const target = links.words.from(links.count << this.linkShift);
    for (let i = 0, end = gained.count << this.linkShift; i < end; i++) target[i] = gained.words[i];
    links.count += gained.count;
    this.pools[gained.sizeClass].give(gained.words.addressOf(0));
    this.identities[kept].node = node;
    this.identities[absorbed].node = -kept;
  }

  /** Leaves one link for each present neighbour, from `first` on, and adds up the borders of those that were several. */
  @inline tidy(region: i32, first: i32): void {
    if (this.hasBorders) this.tidyWithBorders(region, first);
    else this.tidyPlain(region, first);
  }

  @inline private tidyPlain(region: i32, first: i32): void {
    const links = this.lists[region];
    const words = links.words;
    let count = first;
    for (let index = first, end = links.count; index < end; index++) {
      const neighbour = this.find(words[index]);
      const identity = this.identities[neighbour];
      words[count] = neighbour;
      const position = select(identity.position, count, u32(identity.position - first) < u32(count - first));
      identity.position = select(position, count, words[position] === neighbour);
      count += i32(identity.position === count) & i32(neighbour !== region);
    }
    links.count = count;
  }

  private tidyWithBorders(region: i32, first: i32): void {
    const links = this.lists[region];
    let count = first;
    for (let index = first, end = links.count; index < end; index++) {
      const neighbour = this.find(this.neighbourAt(links, index));
      if (neighbour === region) continue;
      const border = wholeBorder(this.borderAt(links, index));
      const position = this.identities[neighbour].position;
      if (position < first || position >= count || this.neighbourAt(links, position) !== neighbour) {
        this.identities[neighbour].position = count;
        this.put(links, count++, neighbour, border);
      } else if (border !== this.borderAt(links, position)) {
        this.borderAt(links, position).add(border, this.sumVectors);
        border.link = changetype<usize>(this.borderAt(links, position));
      }
    }
    links.count = count;
  }

  @inline private reserve(links: Links, count: i32): void {
    if (count << this.linkShift > 4 << links.sizeClass) this.grow(links, count << this.linkShift);
  }

  private grow(links: Links, wordCount: i32): void {
    const sizeClass = 30 - clz(wordCount - 1);
    const words = changetype<Span<i32>>(this.pools[sizeClass].take());
    copyVectors(words.as<v128>(), links.words.as<v128>(), 1 << links.sizeClass);
    this.pools[links.sizeClass].give(links.words.addressOf(0));
    links.words = words;
    links.sizeClass = sizeClass;
  }
}

/** The border that this one is part of by now. */
// @inline
function wholeBorder(border: Border): Border {
  while (border.link) border = changetype<Border>(border.link);
  return border;
}

/** Takes the borders over: the merges add them up in place. */
export function adjacencyOfBorders(borders: Borders): Adjacency {
  const graph = new Adjacency(borders.regionCount, borders.sumVectors);
  for (let index = 0; index < borders.count; index++) {
    const border = borders.at(index);
    border.link = 0;
    graph.addLink(border.low, border.high, border);
    graph.addLink(border.high, border.low, border);
  }
  return graph;
}

/** For a partition into single pixels, whose borders would hold nothing. */
export function adjacencyOfPixels(pixels: Partition): Adjacency {
  const graph = new Adjacency(pixels.count, -1);
  const labels = pixels.labels;
  const width = pixels.frame.width;
  const height = pixels.frame.height;
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      if (!labels[pixel]) continue;
      const links = graph.linksOf(labels[pixel]);
      if (y > 0 && labels[pixel - width]) links.words[links.count++] = labels[pixel - width];
      if (x > 0 && labels[pixel - 1]) links.words[links.count++] = labels[pixel - 1];
      if (x < width - 1 && labels[pixel + 1]) links.words[links.count++] = labels[pixel + 1];
      if (y < height - 1 && labels[pixel + width]) links.words[links.count++] = labels[pixel + width];
    }
  }
  return graph;
}

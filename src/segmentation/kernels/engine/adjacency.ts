import { Border, Borders } from '../borders';
import { Partition } from '../partition';
import { Pool } from '../pool';
import { copyVectors } from '../simd';
import { Span, span } from '../span';

/** All that the engine knows of a region, in half a cache line: on a large frame, each line touched is a wait. */
@unmanaged
export class Region {
  /** Its node in the tree, or minus the region that absorbed it. */
  node: i32;
  /** Where `tidy` last put it in some list. */
  position: i32;
  /** Its links. Each is a neighbour and, in a graph with borders, the address of their border. */
  words: Span<i32>;
  linkCount: i32;
  /** The list has room for 4 << sizeClass words. */
  sizeClass: i32;
  /** The other side of its offer. */
  partner: i32;
  /** The address of a hub's shortlist, else 0. */
  shortlist: usize;
  /** In a graph of pixels, where the cost keeps what it knows of the region. */
  statistics: usize;
}

const SIZE_CLASSES = 26;

/**
 * Who touches whom while regions merge. A region is named by one of its start labels.
 * A merge only joins two lists: links elsewhere go on naming absorbed regions until their own list is tidied.
 */
@unmanaged
export class Adjacency {
  regions: Span<Region>;
  private pools: Span<Pool> = span<Pool>(SIZE_CLASSES);
  /** 1 where links have borders, else 0. */
  private linkShift: i32;

  /** `sumVectors` is that of the borders, or -1 for a graph without any. */
  constructor(
    public regionCount: i32,
    private sumVectors: i32,
  ) {
    this.linkShift = i32(sumVectors >= 0);
    this.regions = changetype<Span<Region>>((span<Region>(regionCount + 2).addressOf(0) + 31) & ~31);
    for (let sizeClass = 0; sizeClass < SIZE_CLASSES; sizeClass++) this.pools[sizeClass] = new Pool(16 << sizeClass);
    const firstClass = sumVectors >= 0 ? 2 : 0;
    for (let label = 1; label <= regionCount; label++) {
      const region = this.regions[label];
      region.node = label;
      region.position = 0;
      region.words = changetype<Span<i32>>(this.pools[firstClass].take());
      region.linkCount = 0;
      region.sizeClass = firstClass;
      region.shortlist = 0;
    }
  }

  @inline get hasBorders(): bool {
    return this.linkShift !== 0;
  }

  @inline nodeOf(label: i32): i32 {
    return this.regions[label].node;
  }

  @inline neighbourAt(region: Region, index: i32): i32 {
    return region.words[index << this.linkShift];
  }

  /** Means nothing in a graph without borders. */
  @inline borderAt(region: Region, index: i32): Border {
    return changetype<Border>(region.words[(index << this.linkShift) + this.linkShift]);
  }

  @inline put(region: Region, index: i32, neighbour: i32, border: Border): void {
    // Without borders the second store replaces the first.
    region.words[(index << this.linkShift) + this.linkShift] = changetype<i32>(border);
    region.words[index << this.linkShift] = neighbour;
  }

  @inline addLink(region: Region, neighbour: i32, border: Border): void {
    this.reserve(region, region.linkCount + 1);
    this.put(region, region.linkCount++, neighbour, border);
  }

  /** The region that this one is part of by now. */
  @inline find(label: i32): i32 {
    const regions = this.regions;
    const node = regions[label].node;
    // One step without a branch, since every other link needs it and few need more.
    let root = select(label, -node, node > 0);
    for (let next = regions[root].node; next < 0; next = regions[root].node) {
      regions[label].node = next;
      label = root;
      root = -next;
    }
    return root;
  }

  /** The border of two regions, once either's list is tidy. */
  sharedBorder(label: i32, neighbour: i32): Border {
    const region = this.regions[label];
    let index = 0;
    while (this.find(this.neighbourAt(region, index)) !== neighbour) index++;
    return wholeBorder(this.borderAt(region, index));
  }

  @inline join(kept: i32, absorbed: i32, node: i32): void {
    const union = this.regions[kept];
    const other = this.regions[absorbed];
    this.reserve(union, union.linkCount + other.linkCount);
    const target = union.words.from(union.linkCount << this.linkShift);
    const source = other.words;
    for (let i = 0, end = other.linkCount << this.linkShift; i < end; i++) target[i] = source[i];
    union.linkCount += other.linkCount;
    this.pools[other.sizeClass].give(source.addressOf(0));
    union.node = node;
    other.node = -kept;
  }

  /** Leaves one link for each present neighbour, from `first` on, and adds up the borders of those that were several. */
  @inline tidy(label: i32, first: i32): void {
    if (this.hasBorders) this.tidyWithBorders(label, first);
    else this.tidyPlain(label, first);
  }

  @inline private tidyPlain(label: i32, first: i32): void {
    const regions = this.regions;
    const words = regions[label].words;
    let count = first;
    for (let index = first, end = regions[label].linkCount; index < end; index++) {
      const neighbour = this.find(words[index]);
      const known = regions[neighbour].position;
      words[count] = neighbour;
      const guess = select(known, count, u32(known - first) < u32(count - first));
      const position = select(guess, count, words[guess] === neighbour);
      regions[neighbour].position = position;
      count += i32(position === count) & i32(neighbour !== label);
    }
    regions[label].linkCount = count;
  }

  private tidyWithBorders(label: i32, first: i32): void {
    const region = this.regions[label];
    let count = first;
    for (let index = first, end = region.linkCount; index < end; index++) {
      const neighbour = this.find(this.neighbourAt(region, index));
      if (neighbour === label) continue;
      const border = wholeBorder(this.borderAt(region, index));
      const position = this.regions[neighbour].position;
      if (position < first || position >= count || this.neighbourAt(region, position) !== neighbour) {
        this.regions[neighbour].position = count;
        this.put(region, count++, neighbour, border);
      } else if (border !== this.borderAt(region, position)) {
        this.borderAt(region, position).add(border, this.sumVectors);
        border.link = changetype<usize>(this.borderAt(region, position));
      }
    }
    region.linkCount = count;
  }

  @inline private reserve(region: Region, linkCount: i32): void {
    if (linkCount << this.linkShift > 4 << region.sizeClass) this.grow(region, linkCount << this.linkShift);
  }

  private grow(region: Region, wordCount: i32): void {
    const sizeClass = 30 - clz(wordCount - 1);
    const words = changetype<Span<i32>>(this.pools[sizeClass].take());
    copyVectors(words.as<v128>(), region.words.as<v128>(), 1 << region.sizeClass);
    this.pools[region.sizeClass].give(region.words.addressOf(0));
    region.words = words;
    region.sizeClass = sizeClass;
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
    graph.addLink(graph.regions[border.low], border.high, border);
    graph.addLink(graph.regions[border.high], border.low, border);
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
      const region = graph.regions[labels[pixel]];
      if (y > 0 && labels[pixel - width]) region.words[region.linkCount++] = labels[pixel - width];
      if (x > 0 && labels[pixel - 1]) region.words[region.linkCount++] = labels[pixel - 1];
      if (x < width - 1 && labels[pixel + 1]) region.words[region.linkCount++] = labels[pixel + 1];
      if (y < height - 1 && labels[pixel + width]) region.words[region.linkCount++] = labels[pixel + width];
    }
  }
  return graph;
}

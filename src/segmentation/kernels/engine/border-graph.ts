import { Border, Borders } from '../borders';
import { Span } from '../span';
import { Graph, HUB, Links, Region } from './graph';

/** The border that this one is part of by now. */
// @inline
function wholeBorder(border: Border): Border {
  let whole = changetype<Border>(select(border.link, changetype<usize>(border), border.link !== 0));
  while (whole.link) whole = changetype<Border>(whole.link);
  return whole;
}

/** A graph in which each link is two words: a neighbour, and the address of their border. */
@unmanaged
export class BorderGraph extends Graph<Region> {
  readonly bytesPerRegion: i32 = 300;
  private sumVectors: i32;

  /** Takes the borders over: the merges add them up in place. */
  constructor(borders: Borders) {
    super(borders.regionCount);
    this.sumVectors = borders.sumVectors;
    const regions = this.regions;
    for (let index = 0; index < borders.count; index++) {
      regions[borders.at(index).low].note++;
      regions[borders.at(index).high].note++;
    }
    for (let label = 1; label <= borders.regionCount; label++) {
      regions[label].node = label;
      regions[label].list = changetype<usize>(this.newLinks(2 * regions[label].note));
    }
    for (let index = 0; index < borders.count; index++) {
      const border = borders.at(index);
      border.link = 0;
      this.put(this.linksOf(border.low), this.linksOf(border.low).count++, border.high, border);
      this.put(this.linksOf(border.high), this.linksOf(border.high).count++, border.low, border);
    }
  }

  @inline neighbourAt(links: Links, index: i32): i32 {
    return links.words[2 * index];
  }

  @inline borderAt(links: Links, index: i32): Border {
    return changetype<Border>(links.words[2 * index + 1]);
  }

  @inline put(links: Links, index: i32, neighbour: i32, border: Border): void {
    links.words[2 * index] = neighbour;
    links.words[2 * index + 1] = changetype<i32>(border);
  }

  addLink(region: i32, neighbour: i32, border: Border): void {
    const links = this.reserve(region, 2 * this.linksOf(region).count + 2);
    this.put(links, links.count++, neighbour, border);
  }

  @inline linksToPrice(region: i32): Links {
    return this.linksOf(region);
  }

  @inline linkCountOf(region: i32): i32 {
    return this.linksOf(region).count;
  }

  /** Writes up to `most` of a region's links, a multiple of four, and gives their count. */
  @inline copyLinks(region: i32, neighbours: Span<i32>, borders: Span<usize>, most: i32): i32 {
    const links = this.linksOf(region);
    const pairs = links.words.as<v128>();
    for (let v = 0; v < most / 4; v++) {
      neighbours.as<v128>()[v] = v128.shuffle<i32>(pairs[2 * v], pairs[2 * v + 1], 0, 2, 4, 6);
      borders.as<v128>()[v] = v128.shuffle<i32>(pairs[2 * v], pairs[2 * v + 1], 1, 3, 5, 7);
    }
    return min(links.count, most);
  }

  /** The border of two regions, once either's list is tidy. */
  @inline sharedBorder(region: i32, neighbour: i32): Border {
    const links = this.linksOf(region);
    let index = 0;
    while (this.find(this.neighbourAt(links, index)) !== neighbour) index++;
    return wholeBorder(this.borderAt(links, index));
  }

  @inline join(kept: i32, absorbed: i32): void {
    this.joinLists(kept, absorbed, 2);
  }

  /** Leaves one link for each present neighbour, from `first` on, and adds up their borders. Gives whether any is a hub. */
  tidy(region: i32, first: i32): bool {
    const regions = this.regions;
    const links = this.linksOf(region);
    let count = first;
    let lists: usize = 0;
    for (let index = first, end = links.count; index < end; index++) {
      const neighbour = this.find(this.neighbourAt(links, index));
      if (neighbour === region) continue;
      const border = wholeBorder(this.borderAt(links, index));
      const position = regions[neighbour].note;
      const isListed = u32(position - first) < u32(count - first);
      if (this.neighbourAt(links, select(position, index, isListed)) !== select(neighbour, 0, isListed)) {
        regions[neighbour].note = count;
        lists |= regions[neighbour].list;
        this.put(links, count++, neighbour, border);
      } else if (border !== this.borderAt(links, position)) {
        this.borderAt(links, position).add(border, this.sumVectors);
        border.link = changetype<usize>(this.borderAt(links, position));
      }
    }
    links.count = count;
    return (lists & HUB) !== 0;
  }
}

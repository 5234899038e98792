import { Border } from '../borders';
import { Partition } from '../partition';
import { Span, span } from '../span';
import { Graph, HUB, Links, Region } from './graph';

/** Half a cache line. */
@unmanaged
export class PixelRegion extends Region {
  /** For the cost's own use. */
  summary: v128;
}

/** A single pixel has no list. In its place are these bits, for the sides on which it has a valid neighbour. */
const UP_BIT = 1;
const LEFT_BIT = 2;
const RIGHT_BIT = 3;
const DOWN_BIT = 4;
const MOST_BITS: usize = 31;

/** A graph that starts from single pixels, in which a link is just a neighbour. Pixel p is region p + 1. */
@unmanaged
export class PixelGraph extends Graph<PixelRegion> {
  readonly bytesPerRegion: i32 = 64;
  private width: i32;
  private tidyings: i32 = 0;
  private earlierPixels: Links = changetype<Links>(span<v128>(2));

  constructor(pixels: Partition) {
    super(pixels.frame.pixelCount);
    const width = pixels.frame.width;
    const height = pixels.frame.height;
    const valid = pixels.frame.valid;
    this.width = width;
    for (let y = 0, pixel = 0; y < height; y++) {
      for (let x = 0; x < width; x++, pixel++) {
        let sides = y > 0 ? i32(valid[pixel - width]) << UP_BIT : 0;
        if (x > 0) sides |= i32(valid[pixel - 1]) << LEFT_BIT;
        if (x < width - 1) sides |= i32(valid[pixel + 1]) << RIGHT_BIT;
        if (y < height - 1) sides |= i32(valid[pixel + width]) << DOWN_BIT;
        const region = this.regions[pixel + 1];
        region.node = pixels.labels[pixel];
        region.list = usize(sides * valid[pixel]);
      }
    }
  }

  @inline isPixel(region: i32): bool {
    return this.regions[region].list <= MOST_BITS;
  }

  @inline neighbourAt(links: Links, index: i32): i32 {
    return links.words[index];
  }

  @inline borderAt(_links: Links, _index: i32): Border {
    return changetype<Border>(0);
  }

  @inline sharedBorder(_region: i32, _neighbour: i32): Border {
    return changetype<Border>(0);
  }

  @inline put(links: Links, index: i32, neighbour: i32, _border: Border): void {
    links.words[index] = neighbour;
  }

  addLink(region: i32, neighbour: i32, _border: Border): void {
    const links = this.reserve(region, this.linksOf(region).count + 1);
    links.words[links.count++] = neighbour;
  }

  /** A single pixel owns only its pairs with earlier ones. Its list is good until the next call. */
  @inline linksToPrice(region: i32): Links {
    if (!this.isPixel(region)) return this.linksOf(region);
    this.earlierPixels.count = this.listSides(region, this.earlierPixels.words, LEFT_BIT);
    return this.earlierPixels;
  }

  @inline linkCountOf(region: i32): i32 {
    return this.isPixel(region) ? -1 : this.linksOf(region).count;
  }

  /** For a single pixel that is about to grow. */
  @inline addList(region: i32): Links {
    const links = this.newLinks(8);
    links.count = this.listSides(region, links.words, DOWN_BIT);
    this.regions[region].list = changetype<usize>(links);
    return links;
  }

  /** The kept region is a single pixel only where both are. */
  @inline join(kept: i32, absorbed: i32): void {
    if (!this.isPixel(absorbed)) return this.joinLists(kept, absorbed, 1);
    if (this.isPixel(kept)) this.addList(kept);
    const links = this.reserve(kept, this.linksOf(kept).count + 4);
    links.count += this.listSides(absorbed, links.words.from(links.count), DOWN_BIT);
  }

  /** Leaves one link for each present neighbour, from `first` on. Gives whether any may be a hub. */
  @inline tidy(region: i32, first: i32): bool {
    const regions = this.regions;
    const links = this.linksOf(region);
    const words = links.words;
    const end = links.count;
    // Apart from the loop below, whose reads would wait for the addresses of its writes.
    for (let index = first; index < end; index++) words[index] = this.find(words[index]);
    const tidying = ++this.tidyings;
    regions[region].note = tidying;
    let count = first;
    let lists: usize = 0;
    for (let index = first; index < end; index++) {
      const neighbour = regions[words[index]];
      words[count] = words[index];
      count += i32(neighbour.note !== tidying);
      lists |= neighbour.list;
      neighbour.note = tidying;
    }
    links.count = count;
    return (lists & HUB) !== 0;
  }

  /** Writes up to `most` of a region's neighbours, a multiple of four, and gives their count. `spare` has as much room. */
  @inline copyLinks(region: i32, out: Span<i32>, spare: Span<usize>, most: i32): i32 {
    // A pixel's bits read as an address at the start of memory, so this needs no branch.
    const links = this.linksOf(region);
    for (let v = 0; v < most / 4; v++) out.as<v128>()[v] = links.words.as<v128>()[v];
    const isPixel = this.isPixel(region);
    const sides = changetype<Span<i32>>(select(out.addressOf(0), spare.addressOf(0), isPixel));
    return select(this.listSides(region, sides, DOWN_BIT), min(links.count, most), isPixel);
  }

  /** Writes a single pixel's neighbours, up to the side with `lastBit`, and gives their count. */
  @inline private listSides(region: i32, out: Span<i32>, lastBit: i32): i32 {
    const sides = i32(this.regions[region].list);
    out[0] = region - this.width;
    let count = (sides >> UP_BIT) & 1;
    out[count] = region - 1;
    count += (sides >> LEFT_BIT) & 1;
    if (lastBit === LEFT_BIT) return count;
    out[count] = region + 1;
    count += (sides >> RIGHT_BIT) & 1;
    out[count] = region + this.width;
    return count + ((sides >> DOWN_BIT) & 1);
  }
}

// Estimates S at chosen levels of a tree, on a fixed sample of the pixels.
import { mark, release } from '../arena';
import { plainBorders } from '../borders';
import { Means, measureMeans } from '../means';
import { Partition } from '../partition';
import { blend, copyVectors, Spectrum } from '../simd';
import { Span, span, zeros } from '../span';
import { Tree } from '../tree';
import { Neighbours } from './neighbours';
import { Scorer } from './scorer';
import { Sketch } from './sketch';

const TOLERANCE: f32 = 2e-3;
/** A background with hundreds of neighbours is scored on only some of its sample, though never on few pixels. */
const NEIGHBOURS_PER_STRIDE = 128;
const FEWEST_STRIDES = 256;
const NEVER = i32.MAX_VALUE;

/**
 * The finest level that estimates start from. Its regions are renumbered in the order of the tree's leaves,
 * so that every coarser region is a stretch of them, and every merge joins a stretch to the next.
 */
@unmanaged
export class BaseLevel {
  partition: Partition;
  /** By the partition's label. Everything else here is by rank. */
  ranks: Span<i32>;
  /** The merge that joins a region to the next. */
  joinedAt: Span<i32>;
  sketch: Sketch;
  /** As sketches. */
  means: Means;
  neighbours: Neighbours;

  constructor(
    tree: Tree,
    merges: i32,
    public sigma: f64,
    rowStep: i32,
  ) {
    const sketch = new Sketch(tree.start.frame, sigma);
    const partition = merges ? tree.cut(merges) : tree.start;
    const count = partition.count;
    this.partition = partition;
    this.ranks = span<i32>(count + 1);
    this.joinedAt = span<i32>(count + 1);
    this.sketch = sketch;
    this.means = new Means(count, sketch.vectors);
    this.neighbours = new Neighbours(count, 3 * count);
    this.rankLeaves(tree, merges);

    const scratch = mark();
    const means = measureMeans(partition, rowStep);
    for (let label = 1; label <= count; label++) {
      this.means.areas[this.ranks[label]] = means.areas[label];
      sketch.draw(means.of(label), this.means.of(this.ranks[label]));
    }
    release(scratch);

    const borders = plainBorders(partition);
    for (let index = 0; index < borders.count; index++) {
      const border = borders.at(index);
      border.low = this.ranks[border.low];
      border.high = this.ranks[border.high];
    }
    this.neighbours.fill(borders);
    release(scratch);
  }

  /** Each region is a chain of labels that starts with its lowest. A merge hangs one chain behind another. */
  private rankLeaves(tree: Tree, merges: i32): void {
    const count = this.partition.count;
    const scratch = mark();
    const labelOf = tree.joinsAfter(merges).newLabels;
    const next = zeros<i32>(count + 1);
    const last = span<i32>(count + 1);
    const joinedAt = span<i32>(count + 1);
    for (let label = 1; label <= count; label++) last[label] = label;
    for (let merge = merges; merge < tree.mergeCount; merge++) {
      const front = labelOf[tree.joinedTo[tree.ended[merge]]];
      const back = labelOf[tree.ended[merge]];
      next[last[front]] = back;
      joinedAt[last[front]] = merge;
      last[front] = last[back];
      last[back] = 0;
    }
    for (let head = 1, rank = 1; head <= count; head++) {
      for (let label = last[head] ? head : 0; label; label = next[label], rank++) {
        this.ranks[label] = rank;
        this.joinedAt[rank] = next[label] ? joinedAt[label] : NEVER;
      }
    }
    release(scratch);
  }
}

/** What a sweep keeps of a region. */
@unmanaged
class Stretch {
  joinedAt: i32;
  /** Its pixels in the sample end here, and start where those of the one before end. */
  sampleEnd: i32;
  inner: f32;
  external: f32;
}

/** One level, which moves up the tree in place. Only regions that changed, or whose neighbours did, are scored again. */
@unmanaged
class Sweep {
  private count: i32;
  private stretches: Span<Stretch>;
  private means: Means;
  private neighbours: Neighbours;
  private sample: Spectrum;
  private scorer: Scorer;
  private hasChanged: Span<bool>;
  private newLabels: Span<i32>;
  private listedBy: Span<i32>;

  constructor(
    base: BaseLevel,
    private sampleSize: i32,
  ) {
    const frame = base.partition.frame;
    const count = base.partition.count;
    this.count = count;
    const means = base.means.clone(count);
    const neighbours = base.neighbours.clone(count);
    this.means = means;
    this.neighbours = neighbours;
    this.scorer = new Scorer(means, neighbours, count, base.sketch.dimensions, frame.bands, base.sigma, TOLERANCE);
    this.hasChanged = span<bool>(count + 1);
    this.newLabels = span<i32>(count + 1);
    this.listedBy = span<i32>(count + 1);
    this.stretches = zeros<Stretch>(count + 2);
    this.sample = span<v128>(i64(sampleSize) * means.vectors);
    memory.fill(this.hasChanged.addressOf(0), 1, count + 1);

    const stretches = this.stretches;
    const labels = base.partition.labels;
    const pixels = frame.sample(sampleSize);
    const spectrum = frame.spectra(1);
    for (let i = 0; i < sampleSize; i++) stretches[base.ranks[labels[pixels[i]]] + 1].sampleEnd++;
    for (let rank = 1; rank <= count; rank++) {
      stretches[rank].sampleEnd += stretches[rank - 1].sampleEnd;
      stretches[rank].joinedAt = base.joinedAt[rank];
    }
    for (let i = 0; i < sampleSize; i++) {
      const place = stretches[base.ranks[labels[pixels[i]]]].sampleEnd++;
      frame.read(pixels[i], 1, spectrum);
      base.sketch.draw(spectrum, this.sample.from(place * means.vectors));
    }
  }

  /** Moves up to the level after `merges` merges. */
  advance(merges: i32): void {
    const stretches = this.stretches;
    const means = this.means;
    const oldCount = this.count;
    let count = 0;
    let joinsPrevious = false;
    for (let label = 1; label <= oldCount; label++) {
      if (joinsPrevious) {
        means.areas[count] += means.areas[label];
        blend(means.of(count), means.of(label), f32(means.areas[label]) / f32(means.areas[count]), means.vectors);
      } else {
        means.areas[++count] = means.areas[label];
        copyVectors(means.of(count), means.of(label), means.vectors);
      }
      this.hasChanged[count] = joinsPrevious || this.hasChanged[label];
      this.newLabels[label] = count;
      joinsPrevious = stretches[label].joinedAt < merges;
      stretches.as<v128>()[count] = stretches.as<v128>()[label];
    }
    this.count = count;
    this.joinNeighbours(oldCount);
  }

  /** Writes Si and Se. */
  estimate(out: Span<f64>): void {
    const stretches = this.stretches;
    let inner = 0.0;
    let external = 0.0;
    for (let label = 1; label <= this.count; label++) {
      const stretch = stretches[label];
      const first = stretches[label - 1].sampleEnd;
      if (first === stretch.sampleEnd) continue;
      if (this.needsScore(label)) this.score(label, first, stretch);
      inner += stretch.inner;
      external += stretch.external;
    }
    this.hasChanged.clear(this.count + 1);
    out[0] = inner / this.sampleSize;
    out[1] = external / this.sampleSize;
  }

  private score(label: i32, first: i32, stretch: Stretch): void {
    const count = stretch.sampleEnd - first;
    const stride = max(1, min(this.neighbours.countOf(label) / NEIGHBOURS_PER_STRIDE, count / FEWEST_STRIDES));
    const scored = (count + stride - 1) / stride;
    const pixels = this.sample.from(first * this.means.vectors);
    this.scorer.begin(label, scored);
    if (stride === 1) this.scorer.add(pixels, count);
    else for (let i = 0; i < count; i += stride) this.scorer.add(pixels.from(i * this.means.vectors), 1);
    const score = this.scorer.finish();
    stretch.inner = f32((score.inner * count) / scored);
    stretch.external = f32((score.external * count) / scored);
  }

  @inline private needsScore(label: i32): bool {
    const neighbours = this.neighbours.of(label);
    let needed = this.hasChanged[label];
    for (let i = 0, end = this.neighbours.countOf(label); i < end && !needed; i++)
      needed = this.hasChanged[neighbours[i]];
    return needed;
  }

  private joinNeighbours(oldCount: i32): void {
    const ends = this.neighbours.ends;
    const labels = this.neighbours.labels;
    const newLabels = this.newLabels;
    const listedBy = this.listedBy;
    listedBy.clear(this.count + 1);
    for (let old = 1, read = 0, written = 0; old <= oldCount; old++) {
      const label = newLabels[old];
      listedBy[label] = label;
      for (const end = ends[old]; read < end; read++) {
        const neighbour = newLabels[labels[read]];
        labels[written] = neighbour;
        written += i32(listedBy[neighbour] !== label);
        listedBy[neighbour] = label;
      }
      ends[label] = written;
    }
  }
}

/** For each of `count` levels, given as rising numbers of merges, writes Si and Se to `out`. */
export function estimateLevels(base: BaseLevel, sampleSize: i32, levels: Span<i32>, count: i32, out: Span<f64>): void {
  const scratch = mark();
  const sweep = new Sweep(base, min(sampleSize, base.partition.frame.validCount));
  for (let i = 0; i < count; i++) {
    sweep.advance(levels[i]);
    sweep.estimate(out.from(2 * i));
  }
  release(scratch);
}

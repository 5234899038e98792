// A label map with the merges above it, as a pool process packs it and the page's script cuts it. It runs in both.

export interface LabelTree {
  /** Less than the frame's, where that is very large. */
  width: number;
  height: number;
  /** One a pixel: 1 to `regionCount` in order of first appearance in the whole frame, and 0 for invalid pixels. */
  labels: Uint32Array;
  regionCount: number;
  /** Merge i joins the regions that hold the labels `merges[2i]` and `merges[2i + 1]`. */
  merges: Uint32Array;
}

const headerLength = 4;

export function packTree({ width, height, labels, regionCount, merges }: LabelTree): Uint32Array {
  const packed = new Uint32Array(headerLength + merges.length + labels.length);
  packed.set([width, height, regionCount, merges.length]);
  packed.set(merges, headerLength);
  packed.set(labels, headerLength + merges.length);
  return packed;
}

export function unpackTree(packed: Uint32Array): LabelTree {
  const [width = 0, height = 0, regionCount = 0, mergesLength = 0] = packed;
  const labelsAt = headerLength + mergesLength;
  return {
    width,
    height,
    regionCount,
    merges: packed.subarray(headerLength, labelsAt),
    labels: packed.subarray(labelsAt),
  };
}

/** For each of the tree's labels, the label that `--regions` with this count gives to its pixels. */
export function labelsAtLevel({ regionCount, merges }: LabelTree, regions: number): Uint32Array {
  const parents = Uint32Array.from({ length: regionCount + 1 }, (_, label) => label);
  const rootOf = (label: number) => {
    while (parents[label] !== label) label = parents[label] = parents[parents[label] as number] as number;
    return label;
  };
  const mergeCount = Math.min(regionCount - regions, merges.length / 2);
  for (let merge = 0; merge < mergeCount; merge++) {
    const [a, b] = [rootOf(merges[2 * merge] as number), rootOf(merges[2 * merge + 1] as number)];
    // The lower label appears first in the frame, so the roots stay in that order.
    parents[Math.max(a, b)] = Math.min(a, b);
  }
  const renumbered = new Uint32Array(regionCount + 1);
  for (let label = 1, count = 0; label <= regionCount; label++) {
    const root = rootOf(label);
    renumbered[label] = root === label ? ++count : (renumbered[root] as number);
  }
  return renumbered;
}

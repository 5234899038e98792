// Finds copies among the examples, and deals the rest into folds so that no object is held out while its near-copy is fitted on.
import type { Surface } from '../surface.ts';

export const foldCount = 5;
const signatureSide = 24;
/** Two objects whose shades agree this much, beyond what all objects share, may be one object that was taken twice. */
const alike = 0.5;
/** A product of a few kinds has many alike objects, which must still vouch for each other. */
const largestGroup = 5;
/** Copies agree in their shades by the first, and in the signs of their finest detail, which is mostly noise, by the second. */
const copied = { shades: 0.8, detail: 0.6 };

export interface Signature {
  /** Whether each pixel of a thumbnail of the object's box is brighter than those beside it. Signs, so that a product's strong edges count no more than its own marks. */
  shades: Float32Array;
  /** The sign of the slope at one cell in each of the thumbnail's pixels. */
  detail: Float32Array;
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

function normalised(values: Float32Array): Float32Array {
  const length = Math.sqrt(dot(values, values));
  return values.map((value) => (length > 1e-6 ? value / length : values.length ** -0.5));
}

export function signatureOf({ planes, box, channels: [tone = 0] }: Surface): Signature {
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const values = planes.values(tone);
  const [sums, counts, detail] = [0, 0, 0].map(() => new Float32Array(signatureSide ** 2)) as [
    Float32Array,
    Float32Array,
    Float32Array,
  ];
  for (let y = 0; y < height; y++) {
    const row = Math.floor((y * signatureSide) / height) * signatureSide;
    for (let x = 0, at = planes.cellAt(0, y); x < width; x++, at++) {
      const [pixel, value] = [row + Math.floor((x * signatureSide) / width), values[at] as number];
      if (Number.isNaN(value)) continue;
      (sums[pixel] as number) += value;
      if ((counts[pixel] as number)++ === 0) detail[pixel] = Math.sign((values[at + 1] as number) - value) || 0;
    }
  }
  const thumbnail = sums.map((sum, pixel) => sum / (counts[pixel] as number));
  const shades = [1, signatureSide].flatMap((step) =>
    Array.from(
      thumbnail,
      (value, pixel) =>
        Math.sign(2 * value - (thumbnail[pixel - step] as number) - (thumbnail[pixel + step] as number)) || 0,
    ),
  );
  return { shades: normalised(Float32Array.from(shades)), detail: normalised(detail) };
}

/** The pairs that are alike, the closest first. */
function alikePairs(signatures: Signature[]) {
  const usual = new Float32Array(2 * signatureSide ** 2);
  for (const { shades } of signatures) {
    for (const [at, shade] of shades.entries()) (usual[at] as number) += shade / signatures.length;
  }
  const own = signatures.map(({ shades }) => normalised(shades.map((shade, at) => shade - (usual[at] as number))));
  const pairs: { first: number; second: number; likeness: number }[] = [];
  for (const [second, shades] of own.entries()) {
    for (let first = 0; first < second; first++) {
      const likeness = dot(shades, own[first] as Float32Array);
      if (likeness > alike) pairs.push({ first, second, likeness });
    }
  }
  return pairs.sort((a, b) => b.likeness - a.likeness);
}

/** By object, its fold, or the earlier object that it is a copy of. Frames that follow each other are alike too, so a fold is mostly a run of them. */
export function dealFolds(signatures: Signature[]): { fold: number; copyOf?: number }[] {
  const pairs = alikePairs(signatures);
  const copyOf = new Map<number, number>();
  for (const { first, second, likeness } of pairs) {
    const [a, b] = [signatures[first], signatures[second]] as [Signature, Signature];
    if (likeness > copied.shades && dot(a.detail, b.detail) > copied.detail)
      copyOf.set(second, Math.min(first, copyOf.get(second) ?? first));
  }
  const groups = signatures.map((_, index) => (copyOf.has(index) ? [] : [index]));
  for (const { first, second } of pairs) {
    const [a, b] = [groups[first], groups[second]] as [number[], number[]];
    if (a === b || a.length * b.length === 0 || a.length + b.length > largestGroup) continue;
    for (const index of b) groups[index] = a;
    a.push(...b);
  }
  const order = [...new Set(groups)];
  const folds = new Map<number[], number>();
  let dealt = 0;
  for (const group of order) {
    folds.set(group, Math.floor((foldCount * dealt) / (signatures.length - copyOf.size)));
    dealt += group.length;
  }
  return groups.map((group, index) => ({ fold: folds.get(group) as number, copyOf: copyOf.get(index) }));
}

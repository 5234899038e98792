// Learns what one item of the goods is like, from the parts that were found in the sound examples.
import type { Look } from '../camera/looks.ts';
import { coresOf } from '../objects/seams.ts';
import type { Part } from '../objects/shape.ts';
import { median, quantile, rounded, spaced } from '../statistics/summaries.ts';
import type { Single } from './model.ts';

/** A part of an example. */
export interface Sighting<Frame = { width: number; height: number; isEmpty: boolean }> extends Part {
  frame: Frame;
  /** Of the whole frame. */
  gradient: Float32Array;
  look: Look;
  isCut: boolean;
}

/** Leaves out crumbs and, if enough are left, what the frame's edge cuts. */
export function itemsIn<Some extends Sighting>(frames: Some[][]): Some[] {
  const largest = median(
    frames.map((parts) => parts.reduce((most, { area }) => Math.max(most, area), 0)).filter(Boolean),
  );
  const large = frames.flat().filter(({ area }) => area > largest / 8);
  const whole = large.filter(({ isCut }) => !isCut);
  return whole.length >= large.length / 4 ? whole : large;
}

const solidityOf = ({ area, hull }: Part) => area / hull.length;

export function learnSingle(items: Sighting[]): Single {
  const solidity = median(items.map(solidityOf));
  // The less solid half may be clumps, or have a shadow attached.
  const clean = items.filter((item) => solidityOf(item) >= solidity);
  const some = spaced(clean, 40);
  const inside = some.flatMap(({ places, gradient, frame: { width } }) => {
    const own = new Set(places);
    const inner = spaced([...places], 100).filter((at) => [-1, 1, -width, width].every((step) => own.has(at + step)));
    return inner.map((at) => gradient[at] as number);
  });
  const seam = quantile(inside, 0.75) || 0;
  const elongations = clean.map(({ elongation }) => elongation);
  return {
    area: median(clean.map(({ area }) => area)),
    solidity: rounded(solidity - 0.04),
    elongation: [rounded(quantile(elongations, 0.1) / 1.2), rounded(quantile(elongations, 0.75) * 1.15)],
    seam: rounded(seam),
    thickness: rounded(
      median(some.map((item) => Math.max(0, ...coresOf(item, item.frame, item.gradient, seam).thicknesses))),
    ),
  };
}

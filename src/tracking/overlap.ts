// Tells successive views of one belt from unrelated pictures.
import { type Fit, firstChanges, fitNear, sizesApart } from './fit.ts';
import { measureVelocity } from './motion.ts';
import { PlaceGrid, placeOf, plus, still, usualOf } from './places.ts';
import type { Picture } from './types.ts';

const [mostMisfit, leastEvidence] = [0.35, 12];
/** In sizes of an object, over all the pictures. Goods that are each put in one place do not travel. */
const leastTravel = 0.5;
/** Goods in trays fit any other picture of trays, so successive pictures must fit so many times better than distant ones. */
const leastAdvantage = 2;

const sumOf = (fits: Fit[], value: (fit: Fit) => number) => fits.reduce((sum, fit) => sum + value(fit), 0);

/** Whether the same objects plainly travel through these pictures, which are successive frames. */
export function plainlyOverlap(pictures: Picture[]): boolean {
  const usual = usualOf(pictures.flatMap(({ objects }) => objects.map(({ box, area }) => ({ ...box, area }))));
  const placesIn = (picture: Picture) => picture.objects.map((object) => placeOf(object, picture, usual));
  const pairsApart = (count: number) =>
    pictures.slice(count).map((picture, at) => {
      const earlier = pictures[at] as Picture;
      const after = new PlaceGrid(placesIn(picture), picture);
      const sizes = { sizeBefore: earlier, sizeAfter: picture };
      return { before: placesIn(earlier), missed: [], after, ...sizes, usual, changes: firstChanges, steps: 1 };
    });
  const velocity = measureVelocity(pairsApart(1));
  if (!velocity) return false;
  const fitsApart = (count: number) => pairsApart(count).map((pair) => fitNear(pair, velocity));
  const evidenceOf = (fits: Fit[]) => sumOf(fits, ({ evidence }) => evidence);
  const misfitOf = (fits: Fit[]) => sumOf(fits, ({ evidence, misfit }) => evidence * misfit) / evidenceOf(fits);
  const [near, far] = [fitsApart(1), fitsApart(Math.ceil(pictures.length / 2))];
  const travel = near.reduce((sum, { shift }) => plus(sum, shift), still);
  return (
    evidenceOf(near) >= leastEvidence &&
    sizesApart(travel, still, usual) >= leastTravel &&
    misfitOf(near) < Math.min(mostMisfit, (misfitOf(far) || 1) / leastAdvantage)
  );
}

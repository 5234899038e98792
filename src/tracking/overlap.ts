// Tells successive views of one belt from unrelated pictures.
import { firstChanges, fitNear, sizesApart } from './fit.ts';
import { measureVelocity } from './motion.ts';
import { PlaceGrid, placeOf, plus, still, usualOf } from './places.ts';
import type { Picture } from './types.ts';

/** Unrelated pictures can fit by chance, but not so well, so many times over and at one speed. */
const [mostCost, leastEvidence] = [0.3, 12];
/** In sizes of an object, over all the pictures. Goods that are each put in one place do not travel. */
const leastTravel = 0.5;

/** Whether the same objects plainly travel through these pictures, which are successive frames. */
export function plainlyOverlap(pictures: Picture[]): boolean {
  const usual = usualOf(pictures.flatMap(({ objects }) => objects.map(({ box, area }) => ({ ...box, area }))));
  const placesIn = (picture: Picture) => picture.objects.map((object) => placeOf(object, picture, usual));
  const pairs = pictures.slice(1).map((picture, at) => {
    const earlier = pictures[at] as Picture;
    const after = new PlaceGrid(placesIn(picture), picture);
    return {
      before: placesIn(earlier),
      missed: [],
      sizeBefore: earlier,
      after,
      sizeAfter: picture,
      usual,
      changes: firstChanges,
      steps: 1,
    };
  });
  const best = measureVelocity(pairs);
  if (!best || best.cost > mostCost) return false;
  const fits = pairs.map((pair) => fitNear(pair, best.velocity));
  const travel = fits.reduce((sum, { shift }) => plus(sum, shift), still);
  return (
    fits.reduce((sum, { evidence }) => sum + evidence, 0) >= leastEvidence &&
    sizesApart(travel, still, usual) >= leastTravel
  );
}

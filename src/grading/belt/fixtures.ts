// Finds the parts of the machine that look like no belt: pieces that show at the same place in frame after frame.
import { alike, colourDistanceOf, distanceOf, type Look, medianLook } from '../camera/looks.ts';
import { countIn } from '../objects/shape.ts';
import { rounded } from '../statistics/summaries.ts';
import type { Sighting } from './items.ts';
import type { Fixture } from './model.ts';

/** Of the frames of one kind. */
const recurringShare = 1 / 3;
/** In blocks: how much further than in the examples a part may shake. */
const slack = 2;

function withSlack(places: Iterable<number>, width: number, height: number): Set<number> {
  const wider = new Set<number>();
  for (const at of places) {
    const [x, y] = [at % width, Math.floor(at / width)];
    for (let row = Math.max(y - slack, 0); row <= Math.min(y + slack, height - 1); row++)
      for (let column = Math.max(x - slack, 0); column <= Math.min(x + slack, width - 1); column++)
        wider.add(row * width + column);
  }
  return wider;
}

/**
 * Goods can recur at one place too. So a piece counts if the empty frames show it, or else if it reaches in from the frame's
 * edge and is unlike the goods: a camera that drifts may show a part in the sound frames alone.
 */
export function findFixtures(sightings: Sighting[], counts: { sound: number; empty: number }, goodsLook: Look) {
  const fixtures: Fixture[] = [];
  const still = new Set<Sighting>();
  const candidates = sightings
    .filter(({ frame, isCut, look }) => frame.isEmpty || (isCut && colourDistanceOf(look, goodsLook) > 2 * alike))
    .sort((a, b) => b.places.length - a.places.length);
  for (const first of candidates) {
    if (still.has(first)) continue;
    const { width, height } = first.frame;
    const around = withSlack(first.places, width, height);
    const same = sightings.filter(
      ({ frame, places, look, left, top, right, bottom }) =>
        left < first.right + slack &&
        top < first.bottom + slack &&
        right > first.left - slack &&
        bottom > first.top - slack &&
        frame.width === width &&
        frame.height === height &&
        distanceOf(look, first.look) < 2 * alike &&
        countIn(places, (at) => around.has(at)) > 0.75 * places.length,
    );
    const framesWith = (isEmpty: boolean) =>
      new Set(same.map(({ frame }) => frame).filter((frame) => frame.isEmpty === isEmpty)).size;
    const look = medianLook(same.map((sighting) => sighting.look));
    const fromGoods = distanceOf(look, goodsLook);
    const recurs = (isEmpty: boolean, count: number) =>
      framesWith(isEmpty) >= Math.max(recurringShare * count, Math.min(count, 3));
    if (!recurs(true, counts.empty) && !(colourDistanceOf(look, goodsLook) > 2 * alike && recurs(false, counts.sound)))
      continue;
    for (const sighting of same) still.add(sighting);
    const places = [...withSlack(new Set(same.flatMap((sighting) => [...sighting.places])), width, height)].sort(
      (a, b) => a - b,
    );
    fixtures.push({ width, height, places, look, reach: rounded(Math.max(alike, 0.7 * fromGoods)) });
  }
  return { fixtures, still };
}

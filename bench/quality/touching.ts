// Frames of real lemons that touch, made from pictures of single ones.
import { readdirSync } from 'node:fs';
import { dataPath } from '../../test/support/data.ts';
import { real, sized } from '../support/images.ts';
import { fruitColours, fruitMask } from './fruit-mask.ts';

/** A lemon slides up to the others until it lies under them by this share of its area. */
const overlap = 0.005;
const margin = 30;

export const picturesIn = (folder, every = 1) =>
  Promise.all(
    readdirSync(dataPath(folder))
      .sort()
      .filter((_, index) => index % every === 0)
      .map((name) => real(`${folder}/${name}`)),
  );

/** The pixels of each lemon that lies whole in its picture, about its centre. */
export async function cutOut(pictures) {
  const lemons = [];
  for (const image of pictures) {
    const { width, height, data } = image;
    const mask = await fruitMask(image, fruitColours.lemon);
    const pixels = [...mask.keys()].filter((pixel) => mask[pixel]);
    const points = pixels.map((pixel) => ({ x: pixel % width, y: Math.floor(pixel / width), at: 3 * pixel }));
    const isCut = points.some(({ x, y }) => x === 0 || y === 0 || x === width - 1 || y === height - 1);
    if (isCut || points.length < 0.1 * mask.length) continue;
    const centre = (axis) => Math.round(points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    const [left, top] = [centre('x'), centre('y')];
    lemons.push({ data, points: points.map(({ x, y, at }) => ({ x: x - left, y: y - top, at })) });
  }
  return lemons;
}

/** Gives a frame with the lemons in a row or a cluster on `belt`, and the number of each pixel's lemon. */
export function setTouching(lemons, layout, belt, random) {
  const side = 4096;
  const taken = new Uint8Array(side * side);
  const cellOf = (place, { x, y }) => (side / 2 + place.y + y) * side + side / 2 + place.x + x;
  const places = [];
  function slide({ points }, target, angle) {
    const some = points.filter((_, index) => index % 7 === 0);
    const at = (distance) => ({
      x: Math.round(target.x + distance * Math.cos(angle)),
      y: Math.round(target.y + distance * Math.sin(angle)),
    });
    const presses = (place) => some.filter((point) => taken[cellOf(place, point)]).length > overlap * some.length;
    let distance = 704;
    for (const step of [64, 8, 1]) while (distance > step && !presses(at(distance - step))) distance -= step;
    return at(distance);
  }
  for (const lemon of lemons) {
    let tried = [{ x: 0, y: 0 }];
    if (places.length > 0 && layout === 'row') tried = [slide(lemon, places.at(-1), 0.6 * random() - 0.3)];
    else if (places.length > 0)
      tried = Array.from({ length: 16 }, () => slide(lemon, places[0], 2 * Math.PI * random()));
    const place = tried.reduce((a, b) => (Math.hypot(a.x, a.y) <= Math.hypot(b.x, b.y) ? a : b));
    places.push(place);
    for (const point of lemon.points) taken[cellOf(place, point)] = 1;
  }

  const reach = (axis, sign) =>
    margin +
    Math.max(
      ...lemons.map(({ points }, index) =>
        points.reduce((most, point) => Math.max(most, sign * (places[index][axis] + point[axis])), -Infinity),
      ),
    );
  const [left, top] = [reach('x', -1), reach('y', -1)];
  const image = sized(belt, left + reach('x', 1), top + reach('y', 1));
  const objects = new Uint8Array(image.width * image.height);
  for (const [index, { data, points }] of lemons.entries()) {
    for (const { x, y, at } of points) {
      const pixel = (top + places[index].y + y) * image.width + left + places[index].x + x;
      if (objects[pixel]) continue;
      objects[pixel] = index + 1;
      image.data.set(data.subarray(at, at + 3), 3 * pixel);
    }
  }
  return { image, objects };
}

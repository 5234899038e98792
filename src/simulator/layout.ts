// Where the fruit lie in a frame.
import { type Blob, blob, outlineOf, type Point, reach } from './blob.ts';
import { between, type Random } from './random.ts';

export interface Layout {
  width: number;
  height: number;
  /** How many oranges; 0 is the empty belt. */
  fruit: number;
  /** Each in a cell of a grid, or touching: one behind the other, or packed together. */
  layout: 'apart' | 'row' | 'cluster';
  /** How many times longer than wide they are, such as 1.4 for lemons. */
  elongation: number;
  /** About how many pixels across a round one is. Default: as large as lets all of them fit. */
  diameter?: number;
  /** Moves them all until one edge of the frame cuts the nearest. */
  cut: boolean;
}

export interface Body extends Blob {
  /** Scales the green light that its peel returns, so that no two are quite the same colour. */
  yellowness: number;
}

/** Fruit that touch overlap by this share of a radius, as a camera sees them. */
const overlap = 0.03;

export function body(random: Random, { x, y }: Point, radius: number, elongation: number): Body {
  const stretch = elongation * between(random, 1, 1.07);
  return { ...blob(random, { x, y, radius, stretch, raggedness: 0.012 }), yellowness: between(random, 0.88, 1.15) };
}

/** One fruit in each cell of the grid that leaves them largest. */
function placeApart(random: Random, { width, height, fruit: count, elongation, diameter }: Layout): Body[] {
  const cellFor = (columns: number) => Math.min(width / columns, height / Math.ceil(count / columns));
  let columns = 1;
  for (let tried = 2; tried <= count; tried++) if (cellFor(tried) > cellFor(columns)) columns = tried;
  const [cellWidth, cellHeight] = [width / columns, height / Math.ceil(count / columns)];
  const lengthening = Math.sqrt(elongation);
  return Array.from({ length: count }, (_, index) => {
    const radius = (diameter ? diameter / 0.72 : cellFor(columns) / lengthening) * between(random, 0.33, 0.39);
    const within = (cell: number) => cell / 2 + (cell / 2 - radius * lengthening * 1.1) * between(random, -0.6, 0.6);
    const x = (index % columns) * cellWidth + within(cellWidth);
    const y = Math.floor(index / columns) * cellHeight + within(cellHeight);
    return body(random, { x, y }, radius, elongation);
  });
}

/** Where a fruit at the origin comes to rest, if it rolls towards `target` from far off in the direction `angle`. */
function restingPlace(fruit: Body, placed: Body[], target: Point, angle: number): Point {
  const outline = outlineOf(fruit, 48);
  const at = (distance: number) => ({
    x: target.x + distance * Math.cos(angle),
    y: target.y + distance * Math.sin(angle),
  });
  const length = 2 * fruit.radius * Math.sqrt(fruit.stretch);
  const presses = ({ x, y }: Point) =>
    placed.some(
      (other) =>
        Math.hypot(other.x - x, other.y - y) < 1.3 * length &&
        outline.some((point) => reach(other, x + point.x, y + point.y) < 1 - overlap),
    );
  let distance = Math.max(...placed.map(({ x, y }) => Math.hypot(x - target.x, y - target.y))) + 1.3 * length;
  for (let step = fruit.radius / 4; step > fruit.radius / 500; step /= 2) {
    while (distance > step && !presses(at(distance - step))) distance -= step;
  }
  return at(distance);
}

function moved(bodies: Body[], dx: number, dy: number): Body[] {
  return bodies.map((one) => ({ ...one, x: one.x + dx, y: one.y + dy }));
}

function boundsOf(bodies: Body[]) {
  const points = bodies.flatMap((one) => outlineOf(one, 24));
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

function placeTouching(random: Random, { width, height, fruit: count, layout, elongation, diameter }: Layout): Body[] {
  const side = Math.min(width, height);
  const fitting = layout === 'row' ? Math.min((0.44 * width) / count, 0.25 * height) : (0.3 * side) / Math.sqrt(count);
  const radius = diameter ? diameter / 2 : fitting / Math.sqrt(elongation);
  const origin = { x: 0, y: 0 };
  const placed: Body[] = [];
  while (placed.length < count) {
    const fruit = body(random, origin, radius * between(random, 0.9, 1.1), elongation);
    const last = placed.at(-1);
    let places = [origin];
    if (last && layout === 'row') {
      places = [restingPlace(fruit, placed, last, between(random, -0.3, 0.3) - (0.3 * last.y) / radius)];
    } else if (last) {
      places = Array.from({ length: 24 }, () => restingPlace(fruit, placed, origin, between(random, 0, 2 * Math.PI)));
    }
    const nearest = places.reduce((a, b) => (Math.hypot(a.x, a.y) <= Math.hypot(b.x, b.y) ? a : b));
    placed.push({ ...fruit, ...nearest });
  }
  const { left, right, top, bottom } = boundsOf(placed);
  return moved(placed, (width - left - right) / 2, (height - top - bottom) / 2);
}

function cutByEdge(random: Random, bodies: Body[], { width, height }: Layout): Body[] {
  const { left, right, top, bottom } = boundsOf(bodies);
  const lost = (bodies[0] as Body).radius * between(random, 0.3, 1);
  const side = Math.floor(random() * 4);
  const dx = [-left - lost, width - right + lost, 0, 0][side] as number;
  const dy = [0, 0, -top - lost, height - bottom + lost][side] as number;
  return moved(bodies, dx, dy);
}

export function placeBodies(random: Random, layout: Layout): Body[] {
  if (layout.fruit === 0) return [];
  const bodies = layout.layout === 'apart' ? placeApart(random, layout) : placeTouching(random, layout);
  return layout.cut ? cutByEdge(random, bodies, layout) : bodies;
}

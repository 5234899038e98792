// The greatest and least widths of a set of points, by rotating calipers on its convex hull.

export type Point = [x: number, y: number];

/** Twice the signed area of the triangle. */
const turn = (a: Point, b: Point, c: Point) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
const distance = (a: Point, b: Point) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

/** Andrew's monotone chain. */
export function convexHull(points: Point[]): Point[] {
  const sorted = points.toSorted((a, b) => a[1] - b[1] || a[0] - b[0]);
  return [sorted, sorted.toReversed()].flatMap((side) => {
    const chain: Point[] = [];
    for (const point of side) {
      while (chain.length > 1 && turn(chain.at(-2) as Point, chain.at(-1) as Point, point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  });
}

/** The points must not all lie on one line. */
export function calipersOf(points: Point[]): { length: number; width: number } {
  const hull = convexHull(points);
  const corner = (index: number) => hull[index % hull.length] as Point;
  let [length, width] = [0, Infinity];
  for (let side = 0, far = 1; side < hull.length; side++) {
    const [from, to] = [corner(side), corner(side + 1)];
    while (turn(from, to, corner(far + 1)) > turn(from, to, corner(far))) far++;
    width = Math.min(width, turn(from, to, corner(far)) / distance(from, to));
    length = Math.max(length, distance(from, corner(far)), distance(to, corner(far)), distance(from, corner(far + 1)));
  }
  return { length, width };
}

// The figures of an object's outline. Without a belt, it is the outline of what stands out against the frame's border.
import { convexHull, type Point } from '../objects/calipers.ts';
import { mean, median } from '../statistics/summaries.ts';
import type { Surface } from '../verdict/surface.ts';
import { copyIn } from '../workspace.ts';
import type { PackedCells } from './blocks.ts';

/** Shadows change the tone and hardly the colour, so colour counts this many times as much. */
export const colourWeight = 3;
/** With more of its length hidden than this, an outline is not the object's own. */
const mostHidden = 0.1;

export interface Outline {
  /** In cells, with its holes. */
  area: number;
  holeShare: number;
  /** In packed cells, from the corner of its box. */
  centroid: Point;
  /** Hardly anything else stands out. Otherwise it may be the outline of a mere part of a pattern. */
  isAlone: boolean;
  /** Logarithms of figures that depend on neither size nor turn. Absent where it touches another object. */
  shape?: number[];
  /** The packed cells of it that lie beside another object. */
  contacts: Point[];
}

function markAgainstBorder({ workspace, cells, width, height }: PackedCells, mask: number): void {
  const values = workspace.view(Float32Array, cells, 8 * width * height);
  const border: number[] = [];
  for (let x = 0; x < width; x += 2) border.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y += 2) border.push(y * width, (y + 1) * width - 1);
  const backdrop = [0, 1, 2, 3].map((channel) => median(border.map((cell) => values[8 * cell + channel] as number)));
  const weighted = copyIn(workspace, Float32Array.of(...backdrop, 1, colourWeight, colourWeight, colourWeight));
  workspace.kernels.againstBackdrop(mask, cells, width, height, weighted);
}

function markObject({ workspace, width, height, shrink }: PackedCells, mask: number, { scene, box, number }: Surface) {
  const bytes = workspace.view(Uint8Array, mask, (width + 2) * (height + 2));
  const { numbers } = scene.objects;
  for (let y = 0; y < height; y++) {
    let cell = (box.top + y * shrink + (shrink >> 1)) * scene.cells.width + box.left + (shrink >> 1);
    for (let at = (y + 1) * (width + 2) + 1, end = at + width; at < end; at++, cell += shrink)
      bytes[at] = numbers[cell] === number ? 1 : 0;
  }
}

/** The share of the outline that lies on the edge of what the frame shows, and its cells beside another object. */
function hiddenParts(rim: Point[], shrink: number, { scene: { cells, objects }, box, number }: Surface) {
  let cut = 0;
  const contacts: Point[] = [];
  const reach = shrink + 1;
  for (const point of rim) {
    const [x, y] = [box.left + point[0] * shrink + (shrink >> 1), box.top + point[1] * shrink + (shrink >> 1)];
    const cell = y * cells.width + x;
    const around = [cell - reach, cell + reach, cell - reach * cells.width, cell + reach * cells.width];
    if (x < reach || x + reach >= cells.width || around.some((other) => !cells.valid[other])) cut++;
    else if (around.some((other) => objects.numbers[other] && objects.numbers[other] !== number)) contacts.push(point);
  }
  return { cut: cut / rim.length, contacts };
}

/** The hull's longest side, and how far the outline lies within it. */
function hullFigures(rim: Point[]) {
  const hull = convexHull(rim);
  const depths = new Float64Array(rim.length).fill(hull.length > 2 ? Infinity : 0);
  let longest = 0;
  for (const [index, [x, y]] of hull.entries()) {
    const [nextX, nextY] = hull[(index + 1) % hull.length] as Point;
    const [dx, dy] = [nextX - x, nextY - y];
    const length = Math.hypot(dx, dy);
    longest = Math.max(longest, length);
    for (let at = 0; at < rim.length; at++) {
      const point = rim[at] as Point;
      const depth = Math.abs(dx * (point[1] - y) - dy * (point[0] - x)) / length;
      if (depth < (depths[at] as number)) depths[at] = depth;
    }
  }
  return { longest, dent: depths.reduce((a, b) => Math.max(a, b)), meanDent: mean(depths) };
}

function shapeOf(rim: Point[], [area = 1, , sumX = 0, sumY = 0, sumXX = 0, sumXY = 0, sumYY = 0]: Float64Array) {
  const [centreX, centreY] = [sumX / area, sumY / area];
  // A cell is a square, whose own variance is a twelfth.
  const [xx, yy] = [sumXX / area - centreX ** 2 + 1 / 12, sumYY / area - centreY ** 2 + 1 / 12];
  const xy = sumXY / area - centreX * centreY;
  const [middle, half] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)];
  // Stretched so that an ellipse becomes a circle of radius 1, the outline's waves are what is no ellipse.
  const [stretchX, stretchY] = [2 * Math.sqrt(xx), 2 * Math.sqrt(yy - xy ** 2 / xx)];
  const waves = new Float64Array(4);
  let squares = 0;
  for (const [x, y] of rim) {
    const [u, v] = [(x - centreX) / stretchX, (y - centreY - (xy / xx) * (x - centreX)) / stretchY];
    const radius = Math.sqrt(u * u + v * v) || 1;
    const [cos, sin] = [u / radius, v / radius];
    const [cos2, sin2] = [cos * cos - sin * sin, 2 * cos * sin];
    squares += (radius - 1) ** 2;
    (waves[0] as number) += (radius - 1) * (cos2 * cos - sin2 * sin);
    (waves[1] as number) += (radius - 1) * (sin2 * cos + cos2 * sin);
    (waves[2] as number) += (radius - 1) * (cos2 * cos2 - sin2 * sin2);
    (waves[3] as number) += (radius - 1) * 2 * cos2 * sin2;
  }
  const { dent, meanDent, longest } = hullFigures(rim);
  const radius = Math.sqrt(area / Math.PI);
  const inRadii = [
    dent / radius,
    meanDent / radius,
    longest / radius,
    Math.sqrt(squares / rim.length),
    (2 * Math.hypot(...waves.subarray(0, 2))) / rim.length,
    (2 * Math.hypot(...waves.subarray(2))) / rim.length,
  ];
  // Nothing under one cell can be told apart.
  return [Math.log((middle + half) / (middle - half)) / 2, ...inRadii.map((value) => Math.log(value + 1 / radius))];
}

/** Also flags the packed cells that lie within it. Gives nothing where the frame's edge hides it. */
export function traceOutline(packed: PackedCells, surface: Surface): Outline | undefined {
  const { workspace, cells, width, height, shrink } = packed;
  const { kernels } = workspace;
  return workspace.scoped(() => {
    const mask = copyIn(workspace, new Uint8Array((width + 2) * (height + 2)));
    if (surface.scene.objects.onBelt) markObject(packed, mask, surface);
    else markAgainstBorder(packed, mask);
    const [sumsAt, rimAt] = [kernels.reserve(64), kernels.reserve(8 * width * height)];
    const count = kernels.traceOutline(sumsAt, rimAt, mask, cells, width, height);
    const [sums, places] = [workspace.view(Float64Array, sumsAt, 8), workspace.view(Int32Array, rimAt, 2 * count)];
    const rim = Array.from({ length: count }, (_, at) => [places[2 * at], places[2 * at + 1]] as Point);
    const { cut, contacts } = hiddenParts(rim, shrink, surface);
    if (!(cut <= mostHidden)) return undefined;
    const [area = 1, holes = 0, sumX = 0, sumY = 0] = sums;
    const shape = cut + contacts.length / count <= mostHidden ? shapeOf(rim, sums) : undefined;
    return {
      area: area * shrink ** 2,
      holeShare: holes / area,
      centroid: [sumX / area + 0.5, sumY / area + 0.5],
      isAlone: (sums[7] as number) < mostHidden * area,
      shape,
      contacts,
    };
  });
}

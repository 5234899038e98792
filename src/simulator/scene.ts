// Where the fruit and its defects lie. Nothing here depends on the band count, and all of it scales with the frame.
import { between, type Random } from './random.ts';

/** Radii as shares of the fruit's, and how many times longer than wide. */
const defectShapes = {
  hole: { radius: [0.025, 0.045], stretch: [1, 1.2], raggedness: 0.1 },
  rot: { radius: [0.1, 0.19], stretch: [1, 1.4], raggedness: 0.22 },
  scar: { radius: [0.07, 0.11], stretch: [2.2, 3.2], raggedness: 0.3 },
  mould: { radius: [0.09, 0.16], stretch: [1, 1.3], raggedness: 0.28 },
  greening: { radius: [0.12, 0.19], stretch: [1, 1.6], raggedness: 0.25 },
} as const;

export type DefectKind = keyof typeof defectShapes;

const defectKinds = Object.keys(defectShapes) as DefectKind[];

/** A round patch near the first fruit's middle, which changes nothing but the brightness of some bands. */
export interface Patch {
  /** Its share of the frame's area, such as 0.003. */
  area: number;
  /** By what share it is darker, such as 0.15. */
  darker: number;
  /** Counted from 0. Default: all. */
  bands?: number[];
}

/** An ellipse with a wavy outline. `radius` is that of a circle of the same area. */
export interface Blob {
  x: number;
  y: number;
  radius: number;
  stretch: number;
  cos: number;
  sin: number;
  raggedness: number;
  seed: number;
}

interface Defect extends Blob {
  kind: DefectKind;
}

export interface Fruit extends Blob {
  defects: Defect[];
  /** Scales the green light that its peel returns, so that no two are quite the same colour. */
  yellowness: number;
}

function blob(random: Random, shape: Pick<Blob, 'x' | 'y' | 'radius' | 'stretch' | 'raggedness'>): Blob {
  const angle = between(random, 0, Math.PI);
  return { ...shape, cos: Math.cos(angle), sin: Math.sin(angle), seed: Math.floor(random() * 2 ** 30) };
}

/** One fruit in each cell of the grid that leaves them largest. */
export function placeFruit(random: Random, width: number, height: number, count: number): Fruit[] {
  const cellFor = (columns: number) => Math.min(width / columns, height / Math.ceil(count / columns));
  let columns = 1;
  for (let tried = 2; tried <= count; tried++) if (cellFor(tried) > cellFor(columns)) columns = tried;
  const [cellWidth, cellHeight] = [width / columns, height / Math.ceil(count / columns)];
  return Array.from({ length: count }, (_, index) => {
    const radius = cellFor(columns) * between(random, 0.33, 0.39);
    const within = (cell: number) => cell / 2 + (cell / 2 - radius * 1.1) * between(random, -0.6, 0.6);
    const x = (index % columns) * cellWidth + within(cellWidth);
    const y = Math.floor(index / columns) * cellHeight + within(cellHeight);
    const outline = blob(random, { x, y, radius, stretch: between(random, 1, 1.07), raggedness: 0.012 });
    return { ...outline, defects: [], yellowness: between(random, 0.88, 1.15) };
  });
}

/** Two fruit in five are sound. */
export function randomKinds(random: Random): DefectKind[] {
  const count = random() < 0.4 ? 0 : 1 + Math.floor(random() * 3);
  return Array.from({ length: count }, () => defectKinds[Math.floor(random() * defectKinds.length)] as DefectKind);
}

/** Each defect takes a sector of its own, so that a few do not overlap. */
export function placeDefects(random: Random, fruit: Fruit, kinds: DefectKind[]): Defect[] {
  const firstAngle = between(random, 0, 2 * Math.PI);
  return kinds.map((kind, index) => {
    const { radius, stretch, raggedness } = defectShapes[kind];
    const angle = firstAngle + (2 * Math.PI * (index + between(random, -0.1, 0.1))) / kinds.length;
    const distance = fruit.radius * between(random, kinds.length > 1 ? 0.38 : 0.05, 0.62);
    const shape = {
      x: fruit.x + distance * Math.cos(angle),
      y: fruit.y + distance * Math.sin(angle),
      radius: fruit.radius * between(random, radius[0], radius[1]),
      stretch: between(random, stretch[0], stretch[1]),
      raggedness,
    };
    return { ...blob(random, shape), kind };
  });
}

export function placePatch(random: Random, fruit: Fruit, pixels: number): Blob {
  const near = (centre: number) => centre + fruit.radius * between(random, -0.4, 0.4);
  return blob(random, {
    x: near(fruit.x),
    y: near(fruit.y),
    radius: Math.sqrt(pixels / Math.PI),
    stretch: 1,
    raggedness: 0,
  });
}

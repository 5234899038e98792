// Where a fruit's defects and stalk lie. Nothing here depends on the band count, and all of it scales with the fruit.
import { type Blob, blob } from './blob.ts';
import type { Body } from './layout.ts';
import { between, type Random } from './random.ts';

/** Radii as shares of the fruit's, how many times longer than wide, and the edge's width as a share of the radius. */
const defectShapes = {
  hole: { radius: [0.025, 0.045], stretch: [1, 1.2], raggedness: 0.1, softness: 0.12 },
  rot: { radius: [0.1, 0.19], stretch: [1, 1.4], raggedness: 0.22, softness: 0.12 },
  scar: { radius: [0.07, 0.11], stretch: [2.2, 3.2], raggedness: 0.3, softness: 0.12 },
  mould: { radius: [0.09, 0.16], stretch: [1, 1.3], raggedness: 0.28, softness: 0.12 },
  greening: { radius: [0.12, 0.19], stretch: [1, 1.6], raggedness: 0.25, softness: 0.12 },
  russet: { radius: [0.35, 0.55], stretch: [1, 1.5], raggedness: 0.25, softness: 0.6 },
} as const;

export type DefectKind = keyof typeof defectShapes;

export const defectKinds = Object.keys(defectShapes) as DefectKind[];
const smallKinds = defectKinds.filter((kind) => kind !== 'russet');

/** A round patch near the first fruit's middle, which changes nothing but the brightness of some bands. */
export interface Patch {
  /** Its share of the frame's area, such as 0.003. */
  area: number;
  /** By what share it is darker, such as 0.15. */
  darker: number;
  /** Counted from 0. Default: all. */
  bands?: number[];
}

export interface Defect extends Blob {
  kind: DefectKind;
  softness: number;
}

export interface Fruit extends Body {
  defects: Defect[];
  stalk?: Blob;
}

/** A short stub at one end of the fruit, half of which sticks out. */
export function placeStalk(random: Random, fruit: Body): Blob {
  const distance = fruit.radius * Math.sqrt(fruit.stretch) * (random() < 0.5 ? 0.97 : -0.97);
  const [x, y] = [fruit.x + distance * fruit.cos, fruit.y + distance * fruit.sin];
  const radius = fruit.radius * between(random, 0.08, 0.11);
  return { ...fruit, x, y, radius, stretch: between(random, 2.5, 4), raggedness: 0.1 };
}

/** Two fruit in five are sound, and the others have small defects. */
export function randomKinds(random: Random): DefectKind[] {
  const count = random() < 0.4 ? 0 : 1 + Math.floor(random() * 3);
  return Array.from({ length: count }, () => smallKinds[Math.floor(random() * smallKinds.length)] as DefectKind);
}

/** Each defect takes a sector of its own, so that a few do not overlap. */
export function placeDefects(random: Random, fruit: Body, kinds: DefectKind[]): Defect[] {
  const firstAngle = between(random, 0, 2 * Math.PI);
  return kinds.map((kind, index) => {
    const { radius, stretch, raggedness, softness } = defectShapes[kind];
    const angle = firstAngle + (2 * Math.PI * (index + between(random, -0.1, 0.1))) / kinds.length;
    const distance = fruit.radius * between(random, kinds.length > 1 ? 0.38 : 0.05, 0.62);
    const shape = {
      x: fruit.x + distance * Math.cos(angle),
      y: fruit.y + distance * Math.sin(angle),
      radius: fruit.radius * between(random, radius[0], radius[1]),
      stretch: between(random, stretch[0], stretch[1]),
      raggedness,
    };
    return { ...blob(random, shape), kind, softness };
  });
}

export function placePatch(random: Random, fruit: Body, pixels: number): Blob {
  const near = (centre: number) => centre + fruit.radius * between(random, -0.4, 0.4);
  return blob(random, {
    x: near(fruit.x),
    y: near(fruit.y),
    radius: Math.sqrt(pixels / Math.PI),
    stretch: 1,
    raggedness: 0,
  });
}

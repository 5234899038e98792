// What the camera sees at one point: how much light each material returns there.
import { coverage, reach } from './blob.ts';
import type { Material } from './materials.ts';
import { mix, smoothStep, valueNoise } from './random.ts';
import type { Fruit } from './scene.ts';

/** The values of a true mask. */
export const truthValues = { belt: 0, fruit: 128, defect: 255 } as const;

/** Reused from pixel to pixel. The first four are shares of the full light. */
export class Surface {
  belt = 0;
  peel = 0;
  defect = 0;
  stalk = 0;
  defectMaterial: Material = 'peel';
  /** White light that the waxy skin mirrors. */
  gloss = 0;
  yellowness = 1;
  truth: number = truthValues.belt;
  /** The number of the fruit, from 1. */
  object = 0;
}

export interface Stage {
  fruit: Fruit[];
  /** The frame's shorter side, in pixels. */
  side: number;
  beltSeed: number;
  smooth: boolean;
}

/** Unit vectors towards the lamp, and halfway between it and the camera. */
const lamp = { x: -0.33, y: -0.42, z: 0.845 };
const halfway = { x: -0.172, y: -0.219, z: 0.96 };
const ambient = 0.2;
const poresPerRadius = 46;

/** How far from its centre a fruit changes the picture, with its shadow and its stalk. */
export const reachOf = ({ radius, stretch }: Fruit) => 1.5 * radius * Math.sqrt(stretch);

function lightOnBelt({ fruit, side, beltSeed, smooth }: Stage, x: number, y: number): number {
  if (smooth) return 1;
  const [u, v] = [x / side, y / side];
  const wear = 0.06 * valueNoise(beltSeed, u * 2, v * 45) + 0.07 * valueNoise(beltSeed + 1, u * 190, v * 190);
  let light = 1 + wear;
  for (const { x: centreX, y: centreY, radius } of fruit) {
    const [dx, dy] = [(x - centreX) / radius + lamp.x * 0.3, (y - centreY) / radius + lamp.y * 0.3];
    light *= mix(0.4, 1, smoothStep(0.8, 1.3, Math.sqrt(dx * dx + dy * dy)));
  }
  return light;
}

/** Shades a sphere with a pitted skin. */
function lightPeel(surface: Surface, fruit: Fruit, x: number, y: number, reached: number, smooth: boolean): void {
  let [nx, ny] = [(x - fruit.x) / fruit.radius, (y - fruit.y) / fruit.radius];
  const nz = Math.sqrt(Math.max(0, 1 - reached * reached));
  surface.yellowness = fruit.yellowness;
  if (!smooth) {
    // Pores crowd together towards the limb, where the skin turns away.
    const density = (2 * poresPerRadius) / (1 + nz);
    const [u, v] = [nx * density * 0.6, ny * density * 0.6];
    surface.yellowness *= 1 + 0.07 * valueNoise(fruit.seed + 2, nx * 2.2, ny * 2.2);
    nx += 0.06 * valueNoise(fruit.seed + 3, u * 0.8 + v * 0.6, v * 0.8 - u * 0.6);
    ny += 0.06 * valueNoise(fruit.seed + 4, u * 0.8 - v * 0.6, v * 0.8 + u * 0.6);
    const mirrored = (nx * halfway.x + ny * halfway.y + nz * halfway.z) / Math.sqrt(nx * nx + ny * ny + nz * nz);
    if (mirrored > 0.8) surface.gloss = 0.1 * mirrored ** 70 + 0.025 * (mirrored - 0.8) ** 2 * 25;
  }
  const facing = nx * lamp.x + ny * lamp.y + nz * lamp.z;
  surface.peel = ambient + (1 - ambient) * ((facing + 0.55) / 1.55) ** 2;
}

function blemish(surface: Surface, { defects }: Fruit, x: number, y: number): void {
  for (const defect of defects) {
    const reached = reach(defect, x, y);
    const share = coverage(defect, reached, Math.max(1.4, defect.radius * defect.softness));
    if (share === 0) continue;
    const mottle = 1 + 0.13 * valueNoise(defect.seed + 2, (x / defect.radius) * 7, (y / defect.radius) * 7);
    surface.defect = surface.peel * share * mottle * mix(0.82, 1.05, reached * reached);
    surface.defectMaterial = defect.kind;
    surface.peel *= 1 - share;
    surface.gloss *= 1 - share * 0.85;
    if (reached < 1 && surface.object !== 0) surface.truth = truthValues.defect;
    return;
  }
}

/** Lays a stalk over what is there, and gives how much of the pixel it covers. */
function addStalk(surface: Surface, { fruit }: Stage, x: number, y: number): number {
  for (let index = 0; index < fruit.length; index++) {
    const { stalk } = fruit[index] as Fruit;
    if (!stalk) continue;
    const reached = reach(stalk, x, y);
    const share = coverage(stalk, reached);
    // A stalk passes under any other fruit.
    if (share === 0 || (surface.object !== 0 && surface.object !== index + 1)) continue;
    surface.peel *= 1 - share;
    surface.defect *= 1 - share;
    surface.gloss *= 1 - share;
    surface.stalk = share * mix(0.8, 0.55, reached * reached);
    if (reached < 1) [surface.object, surface.truth] = [index + 1, truthValues.fruit];
    return share;
  }
  return 0;
}

export function lookAt(stage: Stage, x: number, y: number, surface: Surface): void {
  surface.peel = surface.defect = surface.stalk = surface.gloss = surface.object = 0;
  surface.truth = truthValues.belt;
  // Where fruit overlap, the first lies on top.
  let top: Fruit | undefined;
  let [covered, topReach] = [0, 0];
  for (let index = 0; index < stage.fruit.length && covered < 1; index++) {
    const fruit = stage.fruit[index] as Fruit;
    const reached = reach(fruit, x, y);
    const share = coverage(fruit, reached);
    covered = Math.min(1, covered + share);
    if (share === 0 || surface.object !== 0) continue;
    [top, topReach] = [fruit, reached];
    if (reached < 1) [surface.object, surface.truth] = [index + 1, truthValues.fruit];
  }
  if (top) {
    lightPeel(surface, top, x, y, topReach, stage.smooth);
    surface.peel *= covered;
    blemish(surface, top, x, y);
  }
  const bare = (1 - covered) * (1 - addStalk(surface, stage, x, y));
  surface.belt = bare > 0 ? bare * lightOnBelt(stage, x, y) : 0;
}

// An endless belt of fruit, of which each frame shows a part. A fruit follows from the seed and its place alone.
import type { Point } from './blob.ts';
import { type SimulatedFrame, type FrameOptions, photograph } from './frame.ts';
import { body } from './layout.ts';
import { between, seeded } from './random.ts';
import { type Defect, type Fruit, placeDefects, placeStalk, randomKinds } from './scene.ts';
import { reachOf } from './surface.ts';

export interface BeltOptions extends FrameOptions {
  /** In pixels a frame, to the right. */
  speed?: number;
  roll?: boolean;
  /** In place of `speed`: each frame joins the last on this side. */
  strips?: 'right' | 'down';
  /** The belt carries only so many fruit, of which the first enters after the frame `index`. */
  items?: number;
}

export interface BeltFrame extends SimulatedFrame {
  /** For each number of `objects`, from 1: its fruit's number on the belt, and whether that has a defect on any side. */
  fruit: { item: number; isFaulty: boolean }[];
}

/** In radians: how far from one side's middle the centres of a rolling fruit's defects lie, at most. */
const sideOfFaults = 0.6;
/** A rolling fruit turns as if it rolled over this share of its way. */
const rollingShare = 0.7;

/** Where a defect shows once its fruit has turned, if it does. It is foreshortened towards the limb. */
function turned(defect: Defect, fruit: Fruit, angle: number): Defect[] {
  const [longitude, latitude] = [defect.x - fruit.x, defect.y - fruit.y].map(
    (offset) => (sideOfFaults * offset) / (0.62 * fruit.radius),
  ) as [number, number];
  const [x, y] = [Math.cos(latitude) * Math.sin(longitude + angle), Math.sin(latitude)];
  const facing = Math.cos(latitude) * Math.cos(longitude + angle);
  if (facing < 0.15) return [];
  const [radius, way] = [fruit.radius / Math.sqrt(fruit.stretch), Math.atan2(y, x)];
  const shape = {
    radius: defect.radius * Math.sqrt(facing),
    stretch: 1 / facing,
    cos: -Math.sin(way),
    sin: Math.cos(way),
  };
  return [{ ...defect, ...shape, x: fruit.x + x * radius, y: fruit.y + y * radius }];
}

export class Belt {
  readonly #options: BeltOptions & { width: number; height: number };
  /** A frame's size along the belt, and across it. */
  readonly #length: number;
  readonly #breadth: number;
  readonly #step: number;
  readonly #lanes: number;
  /** From one fruit to the next of its lane. */
  readonly #pitch: number;
  readonly #radius: number;
  /** The numbers of the belt's first fruit, and of the one after its last. */
  readonly #range: [number, number];

  constructor(options: BeltOptions) {
    const { width = 512, height = 512, fruit = 1, elongation = 1, strips, speed = 0, items, index = 1 } = options;
    this.#options = { ...options, width, height };
    [this.#length, this.#breadth] = strips === 'down' ? [height, width] : [width, height];
    this.#step = strips ? this.#length : speed;
    // `fruit` of them lie in a frame, or in a square of strips.
    const view = strips ? this.#breadth : this.#length;
    const wanted = Math.max(1, Math.round(Math.sqrt((fruit * this.#breadth) / view)));
    const fitting =
      (0.72 * Math.min(this.#breadth / wanted, (view * wanted) / fruit, view / 2)) / Math.sqrt(elongation);
    this.#radius = (options.diameter ?? fitting) / 2;
    const room = 2.4 * this.#radius * Math.sqrt(elongation);
    this.#lanes = Math.max(1, Math.min(wanted, Math.floor(this.#breadth / room)));
    this.#pitch = Math.max(room, (view * this.#lanes) / fruit);
    const first = items ? this.#lanes * Math.ceil(((index - 1) * this.#step) / this.#pitch) + 1 : 1;
    this.#range = [first, fruit === 0 ? first : first + (items ?? Infinity)];
  }

  /** With `items`: the number of a frame by which the last fruit has left. */
  get lastIndex(): number {
    const end = (Math.ceil((this.#range[1] - 1) / this.#lanes) + 0.5) * this.#pitch;
    // Strips are judged only once those of another few fruit's length have come.
    const after = this.#options.strips ? 6 * this.#radius * Math.sqrt(this.#options.elongation ?? 1) : 0;
    return Math.ceil((end + after + this.#length) / this.#step) + 1;
  }

  /** The first frame shows the empty belt. */
  frameAt(index: number): BeltFrame {
    const { strips, seed = 1, smooth = false, width, height } = this.#options;
    const front = (index - 1) * this.#step;
    const rowAt = (way: number) => Math.floor(way / this.#pitch);
    const from = Math.max(this.#range[0], this.#lanes * (rowAt(front - this.#length) - 2) + 1);
    const to = Math.min(this.#range[1], this.#lanes * (rowAt(front) + 2) + 1);
    const near = Array.from({ length: Math.max(0, to - from) || 0 }, (_, at) => this.#fruitAt(from + at, index));
    const start = strips ? front - this.#length : -front;
    const shown = near.filter(({ fruit }) => {
      const along = (strips === 'down' ? fruit.y : fruit.x) - start;
      return along > -reachOf(fruit) && along < this.#length + reachOf(fruit);
    });
    const side = strips ? this.#breadth : Math.min(width, height);
    const stage = { fruit: shown.map(({ fruit }) => fruit), side, beltSeed: seed, smooth };
    const origin = strips === 'down' ? { x: 0, y: start } : { x: start, y: 0 };
    const frame = photograph({ stage, origin }, seeded(seed, index), this.#options);
    return { ...frame, fruit: shown.map(({ item, isFaulty }) => ({ item, isFaulty })) };
  }

  #fruitAt(item: number, index: number) {
    const { seed = 1, elongation = 1, strips, roll, stalks } = this.#options;
    const random = seeded(seed, item, 1);
    const [row, lane] = [Math.floor((item - 1) / this.#lanes), (item - 1) % this.#lanes];
    const radius = this.#radius * between(random, 0.92, 1.08);
    const within = (cell: number) =>
      cell / 2 + Math.max(0, cell / 2 - 1.2 * radius * Math.sqrt(elongation)) * between(random, -0.8, 0.8);
    // The lanes do not keep step.
    const way = (row + 0.5 * seeded(seed, lane, 2)()) * this.#pitch + within(this.#pitch);
    const across = (lane * this.#breadth) / this.#lanes + within(this.#breadth / this.#lanes);
    const place: Point = strips === 'down' ? { x: across, y: way } : { x: strips ? way : -way, y: across };
    const shape = body(random, place, radius, elongation);
    const defects = placeDefects(random, shape, this.#options.defects ?? randomKinds(random));
    const fruit: Fruit = { ...shape, defects, stalk: stalks ? placeStalk(random, shape) : undefined };
    const angle = between(random, 0, 2 * Math.PI) + (rollingShare * index * this.#step) / radius;
    // Each view of a rolling fruit shows other skin.
    const rolled = roll && {
      seed: shape.seed + 16 * index,
      defects: defects.flatMap((defect) => turned(defect, fruit, angle)),
    };
    return { item, isFaulty: defects.length > 0, fruit: { ...fruit, ...rolled } };
  }
}
